#pragma once

// Dates, times and timestamps. A pattern is made of YYYY, MM, DD, HH, MI, SS and other characters that stand for
// themselves; a fraction may follow the seconds.

#include "rows/values.hpp"

namespace etl::data {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
// 0001-01-01 and 9999-12-31, in days since 1970.
inline constexpr std::int64_t kFirstDay = -719'162;
inline constexpr std::int64_t kLastDay = 2'932'896;

Problem parse_date(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);
Problem parse_time(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);
Problem parse_timestamp(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);

std::string_view iso_pattern(Kind kind);
// Whether the pattern has each part that the kind needs, once, and no other.
bool pattern_fits(std::string_view pattern, Kind kind);

char* write_iso(Kind kind, std::int64_t value, char* out);
// Empty if the pattern has no place for the value's seconds.
std::optional<std::string> format_moment(Kind kind, std::int64_t value, std::string_view pattern);

}  // namespace etl::data
