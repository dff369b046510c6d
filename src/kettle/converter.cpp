#include <cmath>

#include "base/text.hpp"
#include "expression/big_decimal.hpp"
#include "formats/encoding.hpp"
#include "kettle/values.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

std::string_view plain_digits(double value, std::string& scratch) {
  if (!std::isfinite(value)) throw flow::RowError(java_text(value) + " is no BigNumber", "out_of_range");
  return scratch = flow::big_of_real(value);
}

}  // namespace

Cell checked_text(std::string_view bytes) {
  if (!data::is_valid_utf8(bytes)) throw flow::RowError(data::shown(bytes) + " is not UTF-8", "encoding");
  return Cell::of_bytes(bytes);
}

std::int64_t java_round(double value) {
  const double below = std::floor(value);
  const double rounded = value - below >= 0.5 ? below + 1 : below;
  if (std::isnan(rounded) || std::abs(rounded) >= 0x1p63)
    throw flow::RowError(java_text(value) + " is no Integer", "out_of_range");
  return static_cast<std::int64_t>(rounded);
}

Converter::Converter(const Field& from, ValueType to)
    : from_(from), source_(value_type(from)), to_(to == ValueType::None ? source_ : to), trim_(style_of(from).trim) {
  if (source_ == to_) return;
  if (to_ == ValueType::String || to_ == ValueType::Binary) {
    printer_.emplace(from);
  } else if (source_ == ValueType::String) {
    parser_.emplace(make_field(from.name, to_, style_of(from)));
  }
}

Cell Converter::from_text(std::string_view text, std::string& scratch) const {
  text = trimmed(text, trim_);
  return text.empty() ? Cell{} : parser_->convert(text, scratch);
}

// Dates count in milliseconds.
std::int64_t Converter::whole(const Cell& cell, std::string& scratch) const {
  if (source_ == ValueType::Number) return java_round(cell.real());
  if (is_moment(source_))
    return instant_of_date(from_.type.kind == data::Kind::Date ? cell.number * data::kMicrosPerDay : cell.number);
  if (source_ != ValueType::BigNumber) return cell.number;
  const std::string digits = flow::big_round(flow::cell_text(cell, from_.type, scratch), 0, flow::Rounding::Down);
  return flow::parse_cell(digits, flow::kInteger, scratch).number;
}

Cell Converter::convert(const Cell& cell, std::string& scratch) const {
  if (cell.null) return cell;
  if (parser_) return from_text(cell.bytes, scratch);
  if (source_ == ValueType::Binary && to_ == ValueType::String) return checked_text(cell.bytes);
  if (printer_) {
    scratch.clear();
    printer_->append(cell, scratch);
    return Cell::of_bytes(scratch);
  }
  if (is_moment(source_) && is_moment(to_)) {
    const std::int64_t micros = from_.type.kind == data::Kind::Date ? cell.number * data::kMicrosPerDay : cell.number;
    return Cell::of_number(to_ == ValueType::Date ? whole_millis(micros) * kMicrosPerMilli : micros);
  }
  if (source_ == to_)
    return to_ == ValueType::BigNumber ? Cell::of_bytes(flow::cell_text(cell, from_.type, scratch)) : cell;
  const bool boolean = source_ == ValueType::Boolean || to_ == ValueType::Boolean;
  if (source_ == ValueType::Binary || (boolean && (is_moment(source_) || is_moment(to_))))
    throw flow::RowError(fmt::format("a {} cannot become a {}", name_of(source_), name_of(to_)));
  const auto real = [&] {
    return from_.type.is_number() ? flow::real_value(cell, from_.type) : static_cast<double>(whole(cell, scratch));
  };
  switch (to_) {
    case ValueType::Integer:
      return Cell::of_number(whole(cell, scratch));
    case ValueType::Number:
      return Cell::of_real(real());
    case ValueType::Boolean:
      return Cell::of_number((source_ == ValueType::Number ? std::trunc(real()) : real()) != 0);
    case ValueType::BigNumber:
      if (source_ == ValueType::Number) return Cell::of_bytes(plain_digits(cell.real(), scratch));
      return Cell::of_bytes(scratch = std::to_string(whole(cell, scratch)));
    default:
      return Cell::of_number(date_of_instant(whole(cell, scratch)));
  }
}

ColumnPtr Converter::column(const ColumnPtr& values, std::size_t rows, flow::Faults& faults) const {
  const data::Type type = flow_type(to_);
  if (source_ == to_ && from_.type.kind == type.kind) return values;
  auto result = std::make_shared<Column>(type, rows);
  std::string scratch;
  for (std::size_t row = 0; row < rows; ++row) {
    try {
      result->set(row, convert(values->cell(row), scratch));
    } catch (const flow::RowError& error) {
      faults.add(row, error, from_.name);
      result->set_null(row);
    }
  }
  return result;
}

}  // namespace etl::kettle
