#include "rows/schema.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl::data {

Type decimal_type(int precision, int scale) {
  const bool narrow = precision > 0 && precision <= kMaxNarrowDigits && scale >= 0 && scale <= precision;
  return {.kind = narrow ? Kind::Decimal : Kind::WideDecimal, .precision = precision, .scale = scale};
}

std::string type_name(const Type& type) {
  switch (type.kind) {
    case Kind::Boolean:
      return "BOOLEAN";
    case Kind::Integer:
      return fmt::format("a {}-bit {}integer", type.bits, type.is_unsigned ? "unsigned " : "");
    case Kind::Decimal:
    case Kind::WideDecimal:
      return type.precision == 0 ? "DECIMAL" : fmt::format("DECIMAL({},{})", type.precision, type.scale);
    case Kind::Float:
      return fmt::format("a {}-bit floating-point number", type.bits);
    case Kind::Date:
      return "DATE";
    case Kind::Time:
      return fmt::format("TIME({})", type.scale);
    case Kind::Timestamp:
      return fmt::format("TIMESTAMP({})", type.scale);
    case Kind::Binary:
      return type.length == 0 ? "BINARY" : fmt::format("BINARY({})", type.length);
    case Kind::Text:
    case Kind::Other:
      break;
  }
  return type.length == 0 ? "TEXT" : fmt::format("{}({})", type.padded ? "CHAR" : "VARCHAR", type.length);
}

std::optional<std::size_t> find_field(const Schema& schema, std::string_view name) {
  auto found = std::ranges::find(schema, name, &Field::name);
  if (found == schema.end()) {
    found = std::ranges::find(schema, to_lower(name), [](const Field& field) { return to_lower(field.name); });
  }
  if (found == schema.end()) return std::nullopt;
  return found - schema.begin();
}

Schema without_fields(Schema schema, const Schema& unwanted) {
  std::erase_if(schema, [&](const Field& field) { return std::ranges::count(unwanted, field.name, &Field::name) > 0; });
  return schema;
}

std::vector<std::string> field_names(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

}  // namespace etl::data
