#pragma once

#include <cstddef>

namespace etl {

// The master closes the connection of a longer one.
inline constexpr std::size_t kLongestRequest = std::size_t{1} << 30;

}  // namespace etl
