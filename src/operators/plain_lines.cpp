#include "operators/plain_lines.hpp"

#include <algorithm>

#include "expression/conversion.hpp"
#include "formats/encoding.hpp"
#include "formats/limits.hpp"
#include "rows/numbers.hpp"

namespace etl::flow {
namespace {

bool has_plain_form(const Schema& fields, const data::FileFormat& format) {
  const data::Notation& notation = format.notation;
  return format.widths.empty() && fields.size() > 1 && !format.null_text && notation.decimal_mark == '.' &&
         notation.date_format.empty() && notation.time_format.empty() && notation.timestamp_format.empty() &&
         format.delimiter.size() == 1 &&
         std::string_view("|,;\t\x01\x1F^~").find(format.delimiter[0]) != std::string_view::npos &&
         std::ranges::none_of(fields, [](const Field& field) { return field.type.kind == Kind::Binary; });
}

// Marks the rows whose text in this column the speller must look at.
void mark_special_rows(const Column& column, std::size_t rows, const data::FileFormat& format,
                       std::vector<bool>& special) {
  const std::int32_t* const offsets = column.offsets();
  const std::string_view all(column.data(), offsets[rows]);
  if (!data::is_valid_utf8(all)) special.assign(rows, true);
  for (const char byte : {format.delimiter[0], format.quote, '\n', '\r', '\0'}) {
    for (std::size_t at = 0; (at = all.find(byte, at)) != std::string_view::npos;) {
      const std::int32_t* const end = std::upper_bound(offsets, offsets + rows, static_cast<std::int32_t>(at));
      special[end - offsets - 1] = true;
      at = *end;
    }
  }
  // What may start a formula, or a byte order mark.
  static const std::array<bool, 256> kSpecialStarts = [] {
    std::array<bool, 256> starts{};
    for (const unsigned char byte : std::string_view(" =+-@\t\xEF")) starts[byte] = true;
    return starts;
  }();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view text = column.bytes(row);
    if (text.empty() ? !column.is_null(row)
                     : kSpecialStarts[static_cast<unsigned char>(text[0])] || text.back() == ' ') {
      special[row] = true;
    }
  }
}

void spell_with_care(const Chunk& chunk, const Schema& fields, std::size_t row, std::int64_t number,
                     data::RecordSpeller& speller) {
  std::vector<std::string> scratch(fields.size());
  std::vector<std::string_view> texts(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Cell cell = chunk.cell(row, i);
    if (!cell.null) texts[i] = cell_text(cell, fields[i].type, scratch[i]);
  }
  speller.add_record(texts.data(), number);
}

// Returns the end of the line. There must be room for it, and for the slack of a column.
char* spell_plainly(const Chunk& chunk, const Schema& fields, std::size_t row, char delimiter, char* out) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Column& column = *chunk.columns[i];
    if (column.holds_bytes()) {
      const std::string_view text = column.bytes(row);
      copy_with_slack(out, text.begin(), text.size());
      out += text.size();
    } else if (!column.is_null(row)) {
      out = data::write_number(fields[i].type, column.number(row), out);
    }
    *out++ = delimiter;
  }
  out[-1] = '\n';
  return out;
}

}  // namespace

void spell_chunk(const Chunk& chunk, const Schema& fields, const data::FileFormat& format, std::int64_t first_row,
                 data::RecordSpeller& speller) {
  std::size_t bytes = 0;
  for (const ColumnPtr& column : chunk.columns) bytes += column->holds_bytes() ? column->offsets()[chunk.rows] : 0;
  const bool plain = has_plain_form(fields, format) && bytes < data::kLongestRecord / 2;
  std::vector<bool> special(chunk.rows, !plain);
  for (std::size_t i = 0; plain && i < fields.size(); ++i) {
    if (fields[i].type.kind > Kind::WideDecimal) mark_special_rows(*chunk.columns[i], chunk.rows, format, special);
  }
  thread_local data::RawVector<char> buffer;
  if (plain) buffer.resize(bytes + chunk.rows * fields.size() * (sizeof(data::ValueBuffer) + 1) + Column::kSlack);
  for (std::size_t row = 0; row < chunk.rows; ++row) {
    char* out = buffer.data();
    for (; row < chunk.rows && !special[row]; ++row) out = spell_plainly(chunk, fields, row, format.delimiter[0], out);
    speller.text().append(buffer.data(), out);
    if (row < chunk.rows) spell_with_care(chunk, fields, row, first_row + static_cast<std::int64_t>(row), speller);
  }
}

}  // namespace etl::flow
