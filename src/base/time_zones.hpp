#pragma once

#include <cctz/time_zone.h>

#include <string>

#include "base/error.hpp"

namespace etl {

// As it was when first asked for.
inline const cctz::time_zone& machine_zone() {
  static const cctz::time_zone zone = cctz::local_time_zone();
  return zone;
}

// The empty name is the machine's. cctz would also open any path that it is given.
inline cctz::time_zone zone_named(const std::string& name) {
  if (name.empty()) return cctz::local_time_zone();
  cctz::time_zone zone;
  if (name.starts_with('/') || name.find("..") != std::string::npos || !cctz::load_time_zone(name, &zone)) {
    fail(R"(there is no time zone "{}"; use a name such as "Asia/Shanghai")", name);
  }
  return zone;
}

}  // namespace etl
