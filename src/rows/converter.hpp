#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rows/batch.hpp"
#include "rows/text_rows.hpp"
#include "rows/values.hpp"

namespace etl::data {

// How one column of a batch is made from the rows of a source.
struct ColumnRule {
  enum class From : std::uint8_t { Field, Constant, Origin };

  Field field;
  From from = From::Field;
  std::size_t source = 0;  // the field's position
  // The constant, or what stands in for NULL. Like the translations, it is in standard notation.
  std::optional<std::string> fallback;
  // Once there is one, an unlisted code is refused, unless "*" is listed; "*" translated to "*" keeps the code.
  std::map<std::string, std::optional<std::string>, std::less<>> codes;
  // A further test of the text as it will be loaded; returns the reason to refuse it.
  std::function<std::optional<std::string>(std::string_view)> veto;
};

std::vector<ColumnRule> rules_by_position(const Schema& schema);

// A row that cannot be converted.
struct Fault {
  std::size_t row = 0;
  std::string column;
  std::string code;
  std::string reason;
};

// Validates text into typed batches, a column at a time.
class Converter {
 public:
  // Throws if a constant, default or translation does not fit its column.
  Converter(std::vector<ColumnRule> rules, Notation notation);

  const Schema& schema() const { return schema_; }
  // Fills the first columns of the batch with the good rows, and returns the first fault of each other row, in order.
  std::vector<Fault> convert(const TextRows& rows, std::string_view origin, Batch& batch);
  // The row of the last input that a row of its batch came from.
  std::size_t source_row(std::size_t batch_row) const { return kept_[batch_row]; }

 private:
  void convert_columns(const TextRows& rows, std::string_view origin, Batch& batch);
  template <bool kHoldsBytes, bool kPlain>
  void convert_column(const ColumnRule& rule, const TextRows& rows, std::string_view origin, Column& column);
  bool substitute(const ColumnRule& rule, std::size_t row, std::string_view& text, const Notation*& notation);
  void note(std::size_t row, const ColumnRule& rule, std::string_view code, std::string reason);

  std::vector<ColumnRule> rules_;
  Schema schema_;
  Notation notation_;
  Notation standard_;
  std::vector<std::uint32_t> kept_;
  std::map<std::size_t, Fault> faults_;
  std::string scratch_;
};

// Why the type cannot hold the text, if it cannot.
std::optional<std::string> misfit(std::string_view text, const Type& type, const Notation& notation = {});

}  // namespace etl::data
