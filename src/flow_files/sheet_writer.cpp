#include "flow_files/sheet_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "expression/conversion.hpp"
#include "flow_files/escapes.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

std::optional<double> sheet_number(const Cell& value, const Type& type) {
  constexpr std::int64_t kMarch1900 = -25'508 * data::kMicrosPerDay;
  switch (type.kind) {
    case Kind::Float:
      return std::isfinite(value.real()) ? std::optional(value.real()) : std::nullopt;
    case Kind::Integer:
    case Kind::Decimal:
      if (value.number <= -data::kPowersOfTen[15] || value.number >= data::kPowersOfTen[15]) break;
      return static_cast<double>(value.number) /
             static_cast<double>(data::kPowersOfTen[type.kind == Kind::Decimal ? type.scale : 0]);
    case Kind::WideDecimal: {
      const auto digits = data::split_decimal(value.bytes);
      if (!digits || digits->whole.size() + digits->fraction.size() > 15) break;
      return real_value(value, type);
    }
    case Kind::Date:
    case Kind::Time:
    case Kind::Timestamp: {
      const std::int64_t micros = value.number * (type.kind == Kind::Date ? data::kMicrosPerDay : 1);
      if (micros % 1000 != 0 || micros < kMarch1900) break;
      return type.kind == Kind::Time ? static_cast<double>(micros) / data::kMicrosPerDay : to_serial(micros);
    }
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

SheetWriter::Style SheetWriter::style(const std::string& format) {
  if (format.empty()) return 0;
  if (std::ranges::count(formats_, format) == 0) formats_.push_back(format);
  return static_cast<Style>(std::ranges::find(formats_, format) - formats_.begin() + 2);
}

void SheetWriter::begin_sheet(const std::string& name, const std::vector<int>& widths) {
  if (name.empty() || to_utf16(name).size() > 31 || name.find_first_of("[]:*?/\\") != std::string::npos ||
      name.starts_with('\'') || name.ends_with('\'')) {
    fail("a sheet cannot be called {}: the name has 1 to 31 characters, and none of []:*?/\\", data::shown(name));
  }
  if (std::ranges::count(sheets_, to_lower(name), to_lower) > 0)
    fail("the sheet {} is written twice", data::shown(name));
  if (widths.size() > most_columns_) fail("a sheet of this format holds at most {} columns", most_columns_);
  on_sheet(widths);
  sheets_.push_back(name);
  row_ = 0;
}

void SheetWriter::begin_row() {
  if (++row_ > most_rows_) fail("a sheet of this format holds at most {} rows", most_rows_);
}

void SheetWriter::put(std::size_t column, const SheetCell& cell, Style style) {
  constexpr std::size_t kLongestText = 32'767;
  if (cell.kind == SheetCell::Kind::Empty) return;
  if (column >= most_columns_) fail("a sheet of this format holds at most {} columns", most_columns_);
  if (cell.kind == SheetCell::Kind::Text && cell.text.size() > kLongestText &&
      to_utf16(cell.text).size() > kLongestText) {
    fail("cell {}{}: {} is longer than the {} characters that a cell holds", column_letters(column), row_,
         data::shown(cell.text), kLongestText);
  }
  on_cell(column, cell, style);
}

void SheetWriter::put_names(const Schema& fields, std::size_t first_column) {
  begin_row();
  for (const Field& field : fields) put(first_column++, {SheetCell::Kind::Text, field.name}, 1);
}

int column_width(const Field& field) {
  const int least = field.type.kind == Kind::Timestamp || field.type.kind == Kind::Text ? 20 : 14;
  return std::clamp(static_cast<int>(field.name.size()) + 2, least, 60);
}

void to_sheet_cell(const Cell& value, const Type& type, SheetCell& cell) {
  if (value.null) {
    cell.kind = SheetCell::Kind::Empty;
  } else if (type.kind == Kind::Boolean) {
    cell.kind = SheetCell::Kind::Boolean;
    cell.number = static_cast<double>(value.number);
  } else if (const auto number = sheet_number(value, type)) {
    cell.kind = SheetCell::Kind::Number;
    cell.number = *number;
  } else {
    std::string scratch;
    cell.set_text(SheetCell::Kind::Text, cell_text(value, type, scratch));
  }
}

std::string sheet_format(const Type& type) {
  if (type.kind == Kind::Date) return "yyyy-mm-dd";
  if (type.kind == Kind::Time) return "hh:mm:ss";
  if (type.kind == Kind::Timestamp) return "yyyy-mm-dd hh:mm:ss";
  if (!type.is_number() || type.kind == Kind::Float || type.scale < 0 || type.scale > 30) return "";
  return type.scale == 0 ? "0" : "0." + std::string(type.scale, '0');
}

}  // namespace etl::flow
