#pragma once

// Kettle's types in terms of a flow's, and what Kettle knows of a field besides its type.

#include <cstdint>
#include <string>
#include <string_view>

#include "kettle_base/element.hpp"
#include "rows/schema.hpp"

namespace etl::kettle {

using data::Field;
using data::Schema;

// A Date is a timestamp with three digits of fraction, and a Timestamp one with six. Both show this machine's clocks.
enum class ValueType : std::uint8_t { None, String, Integer, Number, BigNumber, Date, Timestamp, Boolean, Binary };

// By Kettle's name for it. No name is None, and one that we lack is an obstacle.
ValueType read_type(const Element& element, std::string_view path = "type");
ValueType find_type(std::string_view name);
std::string_view name_of(ValueType type);
// None is text.
data::Type flow_type(ValueType type);
// Every type of a flow has one.
ValueType value_type(const data::Type& type);
inline ValueType value_type(const Field& field) { return value_type(field.type); }
inline bool is_numeric(ValueType type) { return type >= ValueType::Integer && type <= ValueType::BigNumber; }
inline bool is_moment(ValueType type) { return type == ValueType::Date || type == ValueType::Timestamp; }

enum class Trim : std::uint8_t { None, Left, Right, Both };
Trim read_trim(const Element& element, std::string_view path = "trim_type");
// Takes off all white space, or else just spaces.
std::string_view trimmed(std::string_view text, Trim trim, bool only_spaces = false);

struct Style {
  std::string mask;  // with none, a number that has a length is padded with a space and zeros
  std::string decimal;
  std::string grouping;
  std::string currency;
  std::string zone;  // whose clocks the text of a date shows
  int length = -1;
  int precision = -1;
  Trim trim = Trim::None;
  bool lenient_dates = false;
  bool lenient_numbers = false;
  bool ignore_case = false;  // a sort leaves these two on its keys, and later steps compare by them
  bool descending = false;
};

// That of a field for which a step sets no mask: it is never padded.
Style plain_style(ValueType type, int length = -1, int precision = -1);
// From the tags format, decimal, group, currency, length, precision and trim_type, or their other spellings, such as
// conversion_mask. A malformed mask is an obstacle.
Style read_style(const Element& element, ValueType type);
// The plain style, if it has none.
Style style_of(const Field& field);

Field make_field(std::string name, ValueType type);
Field make_field(std::string name, ValueType type, Style style);
// From the tags name and type, and those of the style.
Field read_field(const Element& element);
// A name that is taken becomes name_1, name_2...
void add_field(Schema& fields, Field field);

}  // namespace etl::kettle
