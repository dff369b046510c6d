#pragma once

#include <functional>

#include "base/time.hpp"

namespace etl::test {

// Polls until the condition holds. The limit only keeps a broken test from hanging.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Millis limit = kMinute);

}  // namespace etl::test
