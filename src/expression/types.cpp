#include <algorithm>

#include "base/text.hpp"
#include "expression/conversion.hpp"
#include "expression/tokens.hpp"
#include "warehouse/table.hpp"

namespace etl::flow {
namespace {

int whole_digits(const Type& type) {
  return type.kind == Kind::Integer ? data::kMaxNarrowDigits + 1 : type.precision - type.scale;
}

Type common_number(const Type& left, const Type& right) {
  if (left.kind == Kind::Float || right.kind == Kind::Float) return kFloat;
  if (left.kind == Kind::Integer && right.kind == Kind::Integer) return kInteger;
  if (left.scale == data::kAnyScale || right.scale == data::kAnyScale) return kDecimal;
  const int scale = std::max(left.scale, right.scale);
  const auto unlimited = [](const Type& type) { return type.kind == Kind::WideDecimal && type.precision == 0; };
  if (unlimited(left) || unlimited(right)) return data::decimal_type(0, scale);
  return data::decimal_type(std::max(whole_digits(left), whole_digits(right)) + scale, scale);
}

}  // namespace

Type parse_type(std::string_view declaration) {
  const std::string name = to_lower(trim(declaration));
  if (name == "integer" || name == "int") return kInteger;
  if (name == "float") return kFloat;
  const Type type = data::declared_type(name, data::find_dialect("standard"));
  if (type.kind == Kind::Other || name.find('(') != name.rfind('(') || name.find_first_of("()") != name.find('(') ||
      (name.find('(') != std::string::npos && !name.ends_with(')'))) {
    fail(
        "{} is not a type; use text, varchar(n), integer, decimal(p,s), decimal, float, boolean, date, time, timestamp "
        "or binary",
        data::shown(declaration));
  }
  constexpr int kMostDeclaredDigits = 1000;
  if (std::max(type.precision, type.scale) > kMostDeclaredDigits) {
    fail("{} has more digits than the limit of {}", data::shown(declaration), kMostDeclaredDigits);
  }
  return type;
}

Field parse_field(std::string_view declaration) {
  declaration = trim(declaration);
  Field field;
  std::size_t end = std::min(declaration.find(' '), declaration.size());
  if (declaration.starts_with('"')) {
    const Token name = Tokens(declaration).take();
    field.name = name.text;
    end = name.end;
  } else {
    field.name = declaration.substr(0, end);
  }
  if (field.name.empty()) fail("a field needs a name");
  std::string type = to_lower(trim(declaration.substr(end)));
  constexpr std::string_view kRequired = "not null";
  field.nullable = !type.ends_with(kRequired);
  if (!field.nullable) type.resize(type.size() - kRequired.size());
  if (!trim(type).empty()) field.type = parse_type(type);
  return field;
}

std::optional<Type> common_type(const Type& left, const Type& right) {
  if (left == right) return left;
  if (left.is_number() && right.is_number()) return common_number(left, right);
  const auto both_among = [&](Kind one, Kind other) {
    return (left.kind == one || left.kind == other) && (right.kind == one || right.kind == other);
  };
  if (both_among(Kind::Text, Kind::Other)) return kText;
  if (left.kind == right.kind) return Type{.kind = left.kind, .scale = std::max(left.scale, right.scale)};
  if (both_among(Kind::Date, Kind::Timestamp)) return kTimestamp;
  return std::nullopt;
}

}  // namespace etl::flow
