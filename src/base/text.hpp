#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace etl {

// Case changes touch ASCII letters only.
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
bool all_digits(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// The pieces between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// "1 file", "2 files".
std::string counted(std::int64_t count, std::string_view noun);

// 16 hexadecimal digits.
std::string random_name();

// `; did you mean "x"?` for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

// File names are bytes, while JSON and terminals need UTF-8: other bytes, controls and the backslash become \xNN.
std::string escape_bytes(std::string_view bytes);
std::string unescape_bytes(std::string_view text);

}  // namespace etl
