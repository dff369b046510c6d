#pragma once

// A step as a chain of operators and expressions, put together when its input's fields are known.

#include <functional>
#include <optional>

#include "flow/chain.hpp"
#include "kettle/step.hpp"
#include "kettle/values.hpp"

namespace etl::kettle {

// The values of a row in standard text, as flow::parse_cell reads it.
using Values = std::vector<std::optional<std::string>>;
// It may throw a flow::RowError, which rejects the row.
using RowWork = std::function<Values(const Chunk& chunk, std::size_t row)>;

// As in Kettle, the first field of that name, in any letter case. Throws if there is none.
std::size_t position_in(const Schema& fields, std::string_view name);
// The field in an expression.
std::string reference(const Schema& fields, std::size_t position);

// The rows as they stand at the end of the chain so far.
class Rows {
 public:
  explicit Rows(flow::Chain& chain) : chain_(chain) {}

  flow::Binding& binding() const { return chain_.binding(); }
  // Names and styles may be changed in place.
  Schema& fields() const { return chain_.fields(); }
  // Both throw if there is no such field.
  std::size_t position(std::string_view name) const { return position_in(fields(), name); }
  Field field(std::string_view name) const { return fields()[position(name)]; }
  // The field in an expression.
  std::string at(std::size_t position) const { return reference(fields(), position); }
  std::string at(std::string_view name) const { return at(position(name)); }

  void link(flow::OperatorPtr link) const { chain_.add(std::move(link)); }
  void link(const Json& native_step) const { chain_.add(native_step); }
  // Gives a step with no input one row, or `count`, of no fields.
  void start_with_one_row(std::int64_t count = 1) const;
  // Appends a field with the name and style of `field`, and returns its position. A name that is taken gets a number.
  std::size_t add(const Field& field, const std::string& expression) const;
  // Keeps the name and the style.
  void set(std::size_t position, const std::string& expression) const;
  // Leaves just these values, under the names and styles of `wanted`.
  void select(const std::vector<std::string>& expressions, const Schema& wanted) const;
  void keep(const std::vector<std::size_t>& positions) const;
  void drop(const std::vector<std::size_t>& positions) const;
  // Appends fields that are worked out a row at a time, for slow work such as a request. If it is `irrevocable`, the
  // session is told so, and a preview leaves the fields NULL instead.
  void add_by_row(const Schema& added, RowWork work, bool irrevocable = false) const;

 private:
  flow::Chain& chain_;
};

flow::OperatorPtr chain(std::function<void(const Rows& rows)> build);

// Gives the rows that `make` returns, when the step's turn comes.
flow::OperatorPtr make_source(Schema fields, std::function<std::vector<Values>()> make);
// Adds a whole row. Missing values are NULL.
void add_values(const Values& values, const Schema& fields, flow::ChunkBuilder& builder);

// For a function whose other arguments are constants, which it has read.
inline flow::Signature on_first(flow::Signature signature) {
  signature.arguments = 1;
  return signature;
}

// The text of one field of a row, by its style; empty for NULL.
class FieldText {
 public:
  FieldText(const Rows& rows, std::string_view name) : position_(rows.position(name)), printer_(rows.field(name)) {}
  std::string operator()(const Chunk& chunk, std::size_t row) const {
    return printer_.text(chunk.cell(row, position_));
  }

 private:
  std::size_t position_;
  Printer printer_;
};

// These write expressions. A Converter, by the value's own style or by the given one:
std::string converted(const std::string& value, ValueType to);
std::string converted(const std::string& value, ValueType to, const Style& style);
// A Parser:
std::string parsed(const std::string& text, const Field& field, const std::string& null_if = {},
                   const std::string& if_null = {});
// The text that is read, now, by the field's style. Empty text is NULL.
std::string constant(const Field& field, std::string_view text);
// The value as it sorts and compares: empty text is NULL, and text goes by UTF-16 and by the style's ignore_case.
std::string key_of(const std::string& value);
std::string key_of(const std::string& value, bool ignore_case);
// The value, or NULL if it is empty text.
std::string present(const std::string& value);
// Whether it is NULL or empty.
std::string is_null(const std::string& value);
// The text by which Kettle compares a value with text.
std::string unformatted_text(const std::string& value);

}  // namespace etl::kettle
