#include <algorithm>

#include "base/text.hpp"
#include "rows/values.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// "timestamp(3) without time zone" has the words "timestamp without time zone" and the one figure 3.
struct Declaration {
  std::string words;
  std::vector<int> figures;
  bool is_unsigned = false;

  explicit Declaration(std::string_view text) {
    std::string outside = to_lower(text);
    const std::size_t open = outside.find('(');
    const std::size_t close = outside.rfind(')');
    if (open < close && close != std::string::npos) {
      for (const std::string_view figure : split(text.substr(open + 1, close - open - 1), ',')) {
        if (const auto number = parse_integer(trim(figure))) figures.push_back(static_cast<int>(*number));
      }
      outside.replace(open, close + 1 - open, " ");
    }
    for (const std::string_view word : split_words(outside)) {
      is_unsigned = is_unsigned || word == "unsigned";
      if (word != "unsigned" && word != "zerofill") words.append(words.empty() ? "" : " ").append(word);
    }
  }

  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, words) != names.end();
  }
  bool has(std::string_view part) const { return words.find(part) != std::string::npos; }
  int figure(std::size_t index, int fallback) const { return index < figures.size() ? figures[index] : fallback; }
};

Type text_type(const Declaration& declared) {
  return {.length = declared.figure(0, 0), .padded = declared.is({"char", "character", "nchar", "bpchar"})};
}

// The names that mean the same everywhere.
std::optional<Type> common_type(const Declaration& declared, int second_digits) {
  const int digits = std::clamp(declared.figure(0, second_digits), 0, kMicroDigits);
  if (declared.is({"boolean", "bool"})) return Type{.kind = Kind::Boolean};
  if (declared.is({"date"})) return Type{.kind = Kind::Date};
  if (declared.is({"time", "time without time zone"})) return Type{.kind = Kind::Time, .scale = digits};
  if (declared.is({"timestamp", "datetime", "timestamp without time zone"})) {
    return Type{.kind = Kind::Timestamp, .scale = digits};
  }
  if (declared.is({"decimal", "numeric", "number", "dec"})) {
    Type type = decimal_type(declared.figure(0, 0), declared.figures.empty() ? kAnyScale : declared.figure(1, 0));
    type.is_unsigned = declared.is_unsigned;
    return declared.figure(1, 0) < 0 || type.scale > type.precision ? Type{.kind = Kind::Other} : type;
  }
  if (declared.is({"bytea", "blob", "tinyblob", "mediumblob", "longblob", "binary", "varbinary"})) {
    return Type{.kind = Kind::Binary, .length = declared.figure(0, 0)};
  }
  return std::nullopt;
}

// SQLite decides how to store a value by what the declaration contains, in this order.
Type loose_type(const Declaration& declared) {
  if (auto type = common_type(declared, kMicroDigits)) {
    type->stored_as_number = type->is_number();
    return *type;
  }
  if (declared.has("int") && !declared.has("point") && !declared.has("interval")) return {.kind = Kind::Integer};
  if (declared.words.empty() || declared.has("char") || declared.has("clob") || declared.has("text")) {
    return text_type(declared);
  }
  if (declared.has("real") || declared.has("floa") || declared.has("doub")) return {.kind = Kind::Float};
  return {.stored_as_number = true};
}

}  // namespace

Type declared_type(std::string_view declaration, const Dialect& dialect) {
  const Declaration declared(declaration);
  if (dialect.loose_types) return loose_type(declared);
  if (const auto type = common_type(declared, dialect.mysql_text ? 0 : kMicroDigits)) return *type;
  constexpr std::array<std::pair<std::string_view, int>, 6> kIntegers{
      {{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"integer", 32}, {"bigint", 64}}};
  for (const auto& [name, bits] : kIntegers) {
    if (declared.words != name) continue;
    if (bits == 64 && declared.is_unsigned) return {.kind = Kind::WideDecimal, .is_unsigned = true, .precision = 20};
    return {.kind = Kind::Integer, .bits = bits, .is_unsigned = declared.is_unsigned};
  }
  if (declared.is({"real", "float", "double", "double precision"})) {
    // DOUBLE(10,2) rounds as a decimal does.
    if (declared.figures.size() == 2) return decimal_type(declared.figures[0], declared.figures[1]);
    return {.kind = Kind::Float, .bits = declared.has("double") ? 64 : 32};
  }
  if (declared.is({"char", "character", "bpchar", "varchar", "character varying", "text", "tinytext", "mediumtext",
                   "longtext"})) {
    return text_type(declared);
  }
  // Text would be stored there as its character codes.
  if (dialect.mysql_text && declared.is({"bit"})) {
    return declared.figure(0, 1) == 1 ? Type{.kind = Kind::Integer, .bits = 1, .is_unsigned = true}
                                      : Type{.kind = Kind::Binary};
  }
  return {.kind = Kind::Other};
}

std::string declare_type(const Type& type, const Dialect& dialect) {
  switch (type.kind) {
    case Kind::Integer:
      return std::string(dialect.big_integer);
    case Kind::Float:
      return std::string(dialect.real);
    case Kind::Time:
      return std::string(dialect.time);
    case Kind::Timestamp:
      return std::string(dialect.timestamp);
    case Kind::Text:
    case Kind::Other:
      return type.length == 0 ? std::string(dialect.long_text) : fmt::format("{}({})", dialect.varchar, type.length);
    default:
      return type_name(type);
  }
}

}  // namespace etl::data
