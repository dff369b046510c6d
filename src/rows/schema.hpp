#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace etl::data {

inline constexpr int kMaxNarrowDigits = 18;
inline constexpr int kAnyScale = -1;
inline constexpr int kMicroDigits = 6;

enum class Kind : std::uint8_t {
  // Held in 64 bits.
  Boolean,
  Integer,
  Decimal,  // times 10^scale
  Float,
  Date,       // days since 1970-01-01
  Time,       // microseconds since midnight
  Timestamp,  // microseconds since 1970-01-01, with no time zone
  // Held as bytes.
  WideDecimal,  // its digits, as in -12.50
  Text,         // UTF-8
  Binary,
  Other  // text that the database converts
};

struct Type {
  Kind kind = Kind::Text;
  int bits = 64;  // Integer and Float
  bool is_unsigned = false;
  int precision = 0;        // decimals; 0 is unlimited
  int scale = 0;            // digits after the point, of a decimal or of seconds
  std::int64_t length = 0;  // Text and Binary; 0 is unlimited
  bool length_in_bytes = false;
  bool padded = false;  // CHAR(n)
  // SQLite stores whatever looks like a number as a 64-bit integer or a double, unless the column is declared as text.
  bool stored_as_number = false;

  bool holds_bytes() const { return kind >= Kind::WideDecimal; }
  bool is_number() const {
    return kind == Kind::Integer || kind == Kind::Decimal || kind == Kind::WideDecimal || kind == Kind::Float;
  }
  bool operator==(const Type&) const = default;
};

Type decimal_type(int precision, int scale);
// In SQL's words, for messages.
std::string type_name(const Type& type);

struct Origin;

struct Field {
  std::string name;
  Type type;
  bool nullable = true;
  // In a flow, these two travel with the field.
  std::shared_ptr<const Origin> origin;  // null if unknown
  std::any style;                        // how a front end spells its values
};

using Schema = std::vector<Field>;

// An exact match wins; otherwise letter case is ignored.
std::optional<std::size_t> find_field(const Schema& schema, std::string_view name);
Schema without_fields(Schema schema, const Schema& unwanted);
std::vector<std::string> field_names(const Schema& schema);

}  // namespace etl::data
