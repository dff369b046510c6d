#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "home/grant.hpp"
#include "home/home.hpp"
#include "ipc/refusals.hpp"

namespace etl {

struct NetworkSettings;

// Someone whose identity has been established.
struct Caller : Grant {
  std::string name;
  std::string via = "local";  // for the audit trail: "token from 10.1.2.3"

  // Throws Forbidden.
  void require_system(std::string_view system) const;
};

// An SQL condition that holds where the column has a system of the grant.
std::string visible_systems(const Grant& grant, std::string_view column);

void to_json(Json& json, const Caller& caller);
void from_json(const Json& json, Caller& caller);

// Root and the home's owner, who could change its files anyway.
bool owns_home(const Home& home, uid_t user);
// They are admins. Others have the first entry of "access": "local" that fits them, or are Forbidden.
Caller local_caller(const Home& home, const NetworkSettings& settings, uid_t user);
Caller home_owner(uid_t user);

}  // namespace etl
