#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace etl {

using Millis = std::int64_t;
using Instant = std::int64_t;  // milliseconds since 1970-01-01 UTC

inline constexpr Millis kSecond = 1000;
inline constexpr Millis kMinute = 60 * kSecond;
inline constexpr Millis kHour = 60 * kMinute;
inline constexpr Millis kDay = 24 * kHour;

Instant wall_clock();
// For measuring spans: never set back.
Millis steady_clock();

// Reads "250ms", "30s", "1h30m" or "7d".
std::optional<Millis> parse_duration(std::string_view text);
std::string format_duration(Millis span);

}  // namespace etl
