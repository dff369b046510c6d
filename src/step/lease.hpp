#pragma once

#include "base/error.hpp"
#include "step/protocol.hpp"

namespace etl {

[[noreturn]] inline void fail_superseded() {
  fail("this attempt was given up while it was cut off, and may not commit");
}

// To be called before an effect that a later attempt could double. An attempt on the master's own host has no lease.
inline void require_lease(const fs::path& lease) {
  if (!lease.empty() && !holds_lease(lease)) fail_superseded();
}

}  // namespace etl
