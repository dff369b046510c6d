#pragma once

#include "rows/values.hpp"

namespace etl::data {

// The usual spelling: up to 18 digits, perhaps after a minus.
bool read_plain_integer(std::string_view text, std::int64_t& value);
Problem parse_whole_number(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);
Problem parse_decimal(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);
Problem parse_float(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value);
Problem parse_wide_decimal(std::string_view& text, const Type& type, const Notation& notation, std::string& scratch);

// Whether SQLite, which turns such text into a number, would give the same text back.
bool survives_as_number(std::string_view text);

// The standard text of any value held in 64 bits. There must be room for a ValueBuffer.
char* write_number(const Type& type, std::int64_t value, char* out);
char* write_decimal(std::int64_t value, int scale, char* out);

}  // namespace etl::data
