#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace etl {

// Each role may do all that the ones before it may.
enum class Role { Viewer, Operator, Admin };

std::string_view role_name(Role role);
// Throws a UsageError that lists the roles.
Role role_named(std::string_view name);

// What someone may do, and where.
struct Grant {
  Role role = Role::Viewer;
  std::vector<std::string> systems;  // none: all of them

  // Checks the names, and puts the systems' in upper case.
  static Grant of(std::string_view role, const std::vector<std::string>& systems);

  bool limited() const { return !systems.empty(); }
  bool sees(std::string_view system) const;
};

}  // namespace etl
