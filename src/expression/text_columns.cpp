// Between rows of text and columns.

#include <algorithm>
#include <utility>

#include "expression/conversion.hpp"

namespace etl::flow {
namespace {

// Finds the row's value or its fault. No exception is thrown, as a wrong file may have millions.
void parse_with_care(std::string_view text, std::size_t row, const Field& field, const data::Notation& notation,
                     Column& column, Faults& faults) {
  const Type& type = field.type;
  if (data::is_null(text) || (text.empty() && type.kind < Kind::Text)) {
    if (!field.nullable) faults.add(row, {field.name, "null", "is empty, but a value is required"});
    return column.set_null(row);
  }
  std::string scratch;
  Cell cell = Cell::of_bytes(text);
  const data::Problem problem = type.holds_bytes() ? data::parse_bytes(cell.bytes, type, notation, scratch)
                                                   : data::number_parser(type.kind)(text, type, notation, cell.number);
  if (problem == data::Problem::None) return column.set(row, cell);
  faults.add(row, {field.name, std::string(data::problem_code(problem)), data::explain(problem, text, type, notation)});
  column.set_null(row);
}

}  // namespace

void copy_texts(const std::string_view* texts, std::size_t stride, bool empty_is_null, Column& column) {
  char* const out = column.data();
  std::int32_t* const offsets = column.offsets();
  std::size_t end = 0;
  for (std::size_t row = 0, count = column.size(); row < count; ++row) {
    const std::string_view text = texts[row * stride];
    if (text.empty() && (empty_is_null || data::is_null(text))) {
      column.set_null(row);
      continue;
    }
    data::copy_bytes(out + end, text);
    end += text.size();
    offsets[row + 1] = static_cast<std::int32_t>(end);
  }
}

ColumnPtr parse_column(const data::TextRows& rows, std::size_t position, const Field& field,
                       const data::Notation& notation, Faults& faults) {
  const Type& type = field.type;
  const std::size_t count = rows.size();
  const std::size_t width = rows.width;
  auto made = std::make_shared<Column>(type, count);
  Column& column = *made;
  const std::string_view* text = rows.fields.data() + (count == 0 ? 0 : position);
  if (!type.holds_bytes()) {
    const data::NumberParser parse = data::number_parser(type.kind);
    std::int64_t* const numbers = column.numbers();
    for (std::size_t row = 0; row < count; ++row) {
      const std::string_view value = text[row * width];
      if (value.empty() && field.nullable) {
        column.set_null(row);
      } else if (value.empty() || parse(value, type, notation, numbers[row]) != data::Problem::None) [[unlikely]] {
        parse_with_care(value, row, field, notation, column, faults);
      }
    }
    return made;
  }
  std::size_t bytes = 0;
  std::size_t longest = 0;
  std::size_t shortest = SIZE_MAX;
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t size = text[row * width].size();
    bytes += size;
    longest = std::max(longest, size);
    shortest = std::min(shortest, size);
  }
  column.reserve_bytes(bytes);
  const bool only_length_counts = (type.kind == Kind::Text || type.kind == Kind::Other) && !type.stored_as_number;
  const bool all_fit = only_length_counts && (type.length == 0 || std::cmp_less_equal(longest, type.length));
  if (all_fit && (field.nullable || shortest > 0)) {
    copy_texts(text, width, false, column);
    return made;
  }
  for (std::size_t row = 0; row < count; ++row)
    parse_with_care(text[row * width], row, field, notation, column, faults);
  return made;
}

Chunk parse_rows(const data::TextRows& rows, const Schema& fields, Faults& faults, const data::Notation& notation) {
  Chunk chunk{rows.size()};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    chunk.columns.push_back(parse_column(rows, i, fields[i], notation, faults));
  }
  return chunk;
}

void spell_rows(const Chunk& chunk, const Schema& fields, data::TextRowsBuilder& rows) {
  std::string scratch;
  for (std::size_t row = 0; row < chunk.rows; ++row) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Cell cell = chunk.columns[i] ? chunk.cell(row, i) : Cell{};
      rows.add(cell.null ? std::string_view() : cell_text(cell, fields[i].type, scratch));
    }
  }
}

}  // namespace etl::flow
