#pragma once

// Kettle's conversions. Each is set up once for a field, and may then be shared by threads. A value that does not
// convert throws a flow::RowError. A result may point into the argument or into `scratch`.

#include <optional>
#include <string>

#include "expression/conversion.hpp"
#include "kettle/style.hpp"
#include "kettle_base/clock.hpp"
#include "masks/date_mask.hpp"
#include "masks/number_mask.hpp"

namespace etl::kettle {

using flow::Cell;
using flow::Chunk;
using flow::Column;
using flow::ColumnPtr;

// A field's values as text, by its style.
class Printer {
 public:
  explicit Printer(const Field& field);

  // NULL adds nothing.
  void append(const Cell& cell, std::string& out) const;
  std::string text(const Cell& cell) const;
  // Its values are integers, and its mask gives just their digits.
  bool gives_plain_integers() const;

 private:
  data::Type type_;
  Trim trim_;
  bool long_booleans_;
  bool java_notation_;
  std::optional<masks::NumberMask> number_;
  std::optional<masks::DateMask> date_;
};

// Text as values of a field, by its style. The result has the flow_type of the field's value_type.
class Parser {
 public:
  // As in Kettle's readers of files: `if_null` stands in for no text, text equal to `null_if` or of spaces alone is
  // NULL, and the style's trim takes off spaces. Empty text is NULL.
  explicit Parser(const Field& field, std::string null_if = {}, std::string if_null = {});

  Cell parse(std::string_view text, std::string& scratch) const;
  // One field of the rows. Faulty ones come out as NULL.
  ColumnPtr column(const data::TextRows& rows, std::size_t position, flow::Faults& faults) const;
  // The conversion alone, of text that is not empty.
  Cell convert(std::string_view text, std::string& scratch) const;

 private:
  bool is_null_text(std::string_view text) const;
  [[noreturn]] void refuse(std::string_view text) const;
  template <typename Convert>
  ColumnPtr fill(const data::TextRows& rows, std::size_t position, flow::Faults& faults, Convert quick) const;

  std::string name_;
  ValueType type_;
  Trim trim_;
  std::string null_if_;
  std::string if_null_;
  bool keeps_empty_;
  std::optional<masks::NumberMask> number_;
  std::optional<masks::DateMask> date_;
};

// A field's values as another type. To and from text, it is the style of `from` that counts.
class Converter {
 public:
  Converter(const Field& from, ValueType to);

  Cell convert(const Cell& cell, std::string& scratch) const;
  // Faulty rows come out as NULL.
  ColumnPtr column(const ColumnPtr& values, std::size_t rows, flow::Faults& faults) const;

 private:
  Cell from_text(std::string_view text, std::string& scratch) const;
  std::int64_t whole(const Cell& cell, std::string& scratch) const;

  Field from_;
  ValueType source_;
  ValueType to_;
  Trim trim_;
  std::optional<Printer> printer_;
  std::optional<Parser> parser_;
};

masks::NumberKind number_kind(ValueType type);
masks::DateMask date_mask(ValueType type, const Style& style);
// Throws a RowError unless the bytes are UTF-8.
Cell checked_text(std::string_view bytes);
// As Java prints a double: 1.5, 2.0, 1.2345678E7.
std::string java_text(double value);
// The nearest integer, a half going up. Throws a RowError if there is none.
std::int64_t java_round(double value);

// The style by which Kettle prints a value to compare it with text: 12, 1.5, 2024/06/01 00:00:00.000.
Field unformatted(Field field);

}  // namespace etl::kettle
