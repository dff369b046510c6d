#include "home/grant.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::array<std::string_view, 3> kRoleNames{"viewer", "operator", "admin"};

}  // namespace

std::string_view role_name(Role role) { return kRoleNames.at(static_cast<std::size_t>(role)); }

Role role_named(std::string_view name) {
  const auto* found = std::ranges::find(kRoleNames, name);
  if (found == kRoleNames.end()) throw UsageError(fmt::format("a role is viewer, operator or admin, not \"{}\"", name));
  return static_cast<Role>(found - kRoleNames.begin());
}

Grant Grant::of(std::string_view role, const std::vector<std::string>& systems) {
  Grant grant{role_named(role)};
  for (const std::string& system : systems) {
    const std::string& name = grant.systems.emplace_back(to_upper(system));
    if (name.empty() || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos)
      throw UsageError(fmt::format("a system's name has letters, digits and _, unlike \"{}\"", system));
  }
  return grant;
}

bool Grant::sees(std::string_view system) const {
  return systems.empty() || std::ranges::find(systems, system) != systems.end();
}

}  // namespace etl
