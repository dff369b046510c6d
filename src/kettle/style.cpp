#include "kettle/style.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "kettle/switches.hpp"
#include "kettle/values.hpp"

namespace etl::kettle {
namespace {

constexpr std::array<std::string_view, 9> kTypeNames{"None", "String",    "Integer", "Number", "BigNumber",
                                                     "Date", "Timestamp", "Boolean", "Binary"};
constexpr int kDateDigits = 3;

// The first of an option's spellings that the element has.
std::string_view spelling(const Element& element, std::initializer_list<std::string_view> tags) {
  const auto* found = std::ranges::find_if(tags, [&](std::string_view tag) { return element.has(tag); });
  return found == tags.end() ? *tags.begin() : *found;
}

}  // namespace

ValueType find_type(std::string_view name) {
  const auto* found = std::ranges::find_if(kTypeNames, [&](std::string_view each) { return same_name(each, name); });
  return found == kTypeNames.end() ? ValueType::None : static_cast<ValueType>(found - kTypeNames.begin());
}

ValueType read_type(const Element& element, std::string_view path) {
  const std::string name = element.word(path);
  if (same_name(name, "Serializable") || same_name(name, "Internet Address")) element.unsupported("the type " + name);
  return find_type(name);
}

std::string_view name_of(ValueType type) { return kTypeNames[static_cast<std::size_t>(type)]; }

data::Type flow_type(ValueType type) {
  switch (type) {
    case ValueType::Integer:
      return flow::kInteger;
    case ValueType::Number:
      return flow::kFloat;
    case ValueType::BigNumber:
      return flow::kDecimal;
    case ValueType::Date:
      return {.kind = data::Kind::Timestamp, .scale = kDateDigits};
    case ValueType::Timestamp:
      return flow::kTimestamp;
    case ValueType::Boolean:
      return flow::kBoolean;
    case ValueType::Binary:
      return flow::kBinary;
    default:
      return flow::kText;
  }
}

ValueType value_type(const data::Type& type) {
  using data::Kind;
  switch (type.kind) {
    case Kind::Boolean:
      return ValueType::Boolean;
    case Kind::Integer:
      return ValueType::Integer;
    case Kind::Float:
      return ValueType::Number;
    case Kind::Decimal:
    case Kind::WideDecimal:
      return ValueType::BigNumber;
    case Kind::Date:
    case Kind::Time:
      return ValueType::Date;
    case Kind::Timestamp:
      return type.scale == kDateDigits ? ValueType::Date : ValueType::Timestamp;
    case Kind::Binary:
      return ValueType::Binary;
    default:
      return ValueType::String;
  }
}

Trim read_trim(const Element& element, std::string_view path) {
  const std::string code = to_lower(element.word(path));
  return code == "left" ? Trim::Left : code == "right" ? Trim::Right : code == "both" ? Trim::Both : Trim::None;
}

std::string_view trimmed(std::string_view text, Trim trim, bool only_spaces) {
  const auto blank = [&](char c) { return c == ' ' || (!only_spaces && c >= '\t' && c <= '\r'); };
  if (trim == Trim::Left || trim == Trim::Both) {
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  }
  if (trim == Trim::Right || trim == Trim::Both) {
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  }
  return text;
}

Style plain_style(ValueType type, int length, int precision) {
  Style style{.length = length, .precision = precision};
  if (!is_numeric(type)) return style;
  const auto set = switches().masks.find(type);
  style.mask = set == switches().masks.end() ? masks::default_format_mask(number_kind(type)) : set->second;
  return style;
}

Style read_style(const Element& element, ValueType type) {
  const auto text = [&](std::initializer_list<std::string_view> tags) { return element.text(spelling(element, tags)); };
  const auto size = [&](std::initializer_list<std::string_view> tags) {
    return std::max(-1, element.small_integer(spelling(element, tags), -1));
  };
  Style style{.mask = text({"format", "conversion_mask", "target_format"}),
              .decimal = text({"decimal", "decimal_symbol", "target_decimal_symbol"}),
              .grouping = text({"group", "grouping_symbol", "target_grouping_symbol"}),
              .currency = text({"currency", "currency_symbol", "target_currency_symbol"}),
              .length = size({"length", "value_length", "target_length"}),
              .precision = size({"precision", "value_precision", "target_precision"}),
              .trim = read_trim(element, spelling(element, {"trim_type", "trimtype"}))};
  try {
    if (!style.mask.empty()) static_cast<void>(Printer(make_field({}, type, style)));
  } catch (const Error& error) {
    element.unsupported(error.what());
  }
  return style;
}

Style style_of(const Field& field) {
  const auto* style = std::any_cast<Style>(&field.style);
  return style != nullptr ? *style : plain_style(value_type(field));
}

Field make_field(std::string name, ValueType type) { return make_field(std::move(name), type, plain_style(type)); }

Field make_field(std::string name, ValueType type, Style style) {
  return {.name = std::move(name), .type = flow_type(type), .style = std::move(style)};
}

Field read_field(const Element& element) {
  const ValueType type = read_type(element);
  return make_field(element.text("name"), type, read_style(element, type));
}

void add_field(Schema& fields, Field field) {
  const std::string wanted = field.name;
  const auto clashes = [&](const Field& other) { return same_name(other.name, field.name); };
  for (int number = 1; std::ranges::any_of(fields, clashes); ++number)
    field.name = fmt::format("{}_{}", wanted, number);
  fields.push_back(std::move(field));
}

}  // namespace etl::kettle
