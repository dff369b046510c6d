#include <charconv>
#include <cmath>

#include "kettle/switches.hpp"
#include "kettle/values.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

// In place of a mask. No file can hold this character.
constexpr std::string_view kJavaNotation = "\x01";

}  // namespace

masks::NumberKind number_kind(ValueType type) {
  using masks::NumberKind;
  return type == ValueType::Integer  ? NumberKind::Integer
         : type == ValueType::Number ? NumberKind::Number
                                     : NumberKind::BigNumber;
}

masks::DateMask date_mask(ValueType type, const Style& style) {
  const bool timestamp = type == ValueType::Timestamp;
  const auto set = switches().masks.find(type);
  std::string_view mask = timestamp ? masks::kDefaultTimestampMask : masks::kDefaultDateMask;
  if (set != switches().masks.end()) mask = set->second;
  if (!style.mask.empty()) mask = style.mask;
  return masks::DateMask(mask, {.lenient = style.lenient_dates, .timestamp = timestamp, .text_zone = style.zone});
}

std::string java_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  std::array<char, 40> buffer{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  const std::size_t exponent = text.find('e');
  std::string digits = text.substr(0, exponent);
  if (digits.find('.') == std::string::npos) digits += ".0";
  return plain ? digits : fmt::format("{}E{}", digits, std::stoi(text.substr(exponent + 1)));
}

Field unformatted(Field field) {
  const ValueType type = value_type(field);
  if (type == ValueType::Integer) field.style = Style{.mask = "0"};
  if (type == ValueType::Number) field.style = Style{.mask = std::string(kJavaNotation)};
  if (type == ValueType::Date) field.style = Style{.mask = std::string(masks::kDefaultDateMask)};
  return field;
}

Printer::Printer(const Field& field) : type_(field.type) {
  const Style style = style_of(field);
  const ValueType type = value_type(field);
  trim_ = style.trim;
  long_booleans_ = style.length >= 3;
  java_notation_ = style.mask == kJavaNotation;
  if (is_moment(type)) date_ = date_mask(type, style);
  if (!is_numeric(type) || java_notation_) return;
  const std::string fallback = style.length > 0 && style.mask.empty()
                                   ? masks::default_format_mask(number_kind(type), style.length, style.precision)
                                   : plain_style(type).mask;
  number_.emplace(style.mask.empty() ? fallback : style.mask,
                  masks::NumberSymbols{style.decimal, style.grouping, style.currency});
}

void Printer::append(const Cell& cell, std::string& out) const {
  using data::Kind;
  if (cell.null) return;
  switch (type_.kind) {
    case Kind::Integer:
      return number_->format_integer(cell.number, out);
    case Kind::Decimal:
      return number_->format_decimal(cell.number, type_.scale, out);
    case Kind::WideDecimal:
      return number_->format_digits(cell.bytes, out);
    case Kind::Date:
      return date_->format(cell.number * data::kMicrosPerDay, out);
    case Kind::Time:
    case Kind::Timestamp:
      return date_->format(cell.number, out);
    case Kind::Float:
      if (!java_notation_) return number_->format_double(cell.real(), out);
      out += java_text(cell.real());
      return;
    case Kind::Boolean:
      out += cell.number != 0 ? (long_booleans_ ? "true" : "Y") : (long_booleans_ ? "false" : "N");
      return;
    default:
      out += trim_ == Trim::None ? cell.bytes : trimmed(cell.bytes, trim_);
  }
}

bool Printer::gives_plain_integers() const {
  return type_.kind == data::Kind::Integer && number_->leaves_integers_plain();
}

std::string Printer::text(const Cell& cell) const {
  std::string out;
  append(cell, out);
  return out;
}

}  // namespace etl::kettle
