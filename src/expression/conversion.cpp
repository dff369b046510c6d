#include "expression/conversion.hpp"

#include <charconv>
#include <cmath>

#include "expression/big_decimal.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

using data::kPowersOfTen;
using data::Problem;

bool is_scaled(const Type& type) { return type.kind == Kind::Integer || type.kind == Kind::Decimal; }

// Whether every value of one type is, bit for bit, the same value of the other.
bool holds_unchanged(const Type& from, const Type& to) {
  if (from == to) return true;
  if (to.stored_as_number && to.kind != Kind::Integer) return false;
  if (to.kind == Kind::Text || to.kind == Kind::Other) {
    const bool fits = to.length == 0 || (from.length > 0 && from.length <= to.length && !to.length_in_bytes);
    return (from.kind == Kind::Text || from.kind == Kind::Other) && fits;
  }
  if (from.kind != to.kind || to.is_unsigned) return false;
  switch (to.kind) {
    case Kind::Integer:
    case Kind::Float:
      return to.bits == 64 && (to.kind == Kind::Integer || from.bits == 64);
    case Kind::Decimal:
      return from.scale == to.scale && from.precision <= to.precision;
    case Kind::WideDecimal:
      return to.precision == 0 && (to.scale == data::kAnyScale || to.scale == from.scale);
    case Kind::Time:
    case Kind::Timestamp:
      return from.scale <= to.scale;
    default:
      return to.length == 0;
  }
}

// The usual conversions, where they surely succeed. The rest go through text, which also explains a failure.
std::optional<std::int64_t> convert_directly(std::int64_t value, const Type& from, const Type& to) {
  constexpr std::int64_t kExactInDouble = kPowersOfTen[15];
  if (from.kind == Kind::Date && to.kind == Kind::Timestamp) return value * data::kMicrosPerDay;
  if (!is_scaled(from) || value <= -kExactInDouble || value >= kExactInDouble) return std::nullopt;
  if (to.kind == Kind::Float && to.bits == 64) return Cell::of_real(real_value(Cell::of_number(value), from)).number;
  if (!is_scaled(to) || to.scale < from.scale || (to.is_unsigned && value < 0)) return std::nullopt;
  const __int128 scaled = static_cast<__int128>(value) * kPowersOfTen[to.scale - from.scale];
  const __int128 bound = to.kind == Kind::Decimal ? kPowersOfTen[to.precision] : __int128{1} << (to.bits - 1);
  if (scaled >= bound || scaled <= -bound) return std::nullopt;
  return static_cast<std::int64_t>(scaled);
}

}  // namespace

std::string_view cell_text(const Cell& cell, const Type& type, std::string& scratch) {
  if (type.kind == Kind::Binary) return scratch = data::to_hex(cell.bytes);
  if (type.holds_bytes()) return cell.bytes;
  data::ValueBuffer buffer;
  return scratch = data::format_number(type, cell.number, buffer);
}

Cell parse_cell(std::string_view text, const Type& type, std::string& scratch, const data::Notation& notation) {
  if (data::is_null(text)) return {};
  if (text.empty() && type.kind < Kind::Text) return {};
  Cell cell{.null = false, .bytes = type.holds_bytes() ? text : std::string_view()};
  const Problem problem = type.holds_bytes() ? data::parse_bytes(cell.bytes, type, notation, scratch)
                                             : data::number_parser(type.kind)(text, type, notation, cell.number);
  if (problem == Problem::None) return cell;
  throw RowError(data::explain(problem, text, type, notation), data::problem_code(problem).begin());
}

Cell convert_cell(const Cell& cell, const Type& from, const Type& to, std::string& scratch) {
  if (cell.null || holds_unchanged(from, to)) return cell;
  if (const auto number = convert_directly(cell.number, from, to)) return Cell::of_number(*number);
  std::string spelt;
  std::string_view text;
  if (from.kind == Kind::Float && to.is_number() && to.kind != Kind::Float && from.bits == 64) {
    text = spelt = big_of_real(cell.real());
  } else {
    text = cell_text(cell, from, spelt);
  }
  // A file's 1.000 may mean a thousand, but this one does not.
  if (from.is_number() && to.kind == Kind::Integer && text.ends_with(".000")) text.remove_suffix(4);
  Cell converted = parse_cell(text, to, scratch);
  if (converted.bytes.data() == spelt.data()) converted.bytes = scratch = std::move(spelt);
  return converted;
}

ColumnPtr convert(const ColumnPtr& column, const Type& from, const Type& to, Faults& faults) {
  if (holds_unchanged(from, to)) return column;
  auto converted = std::make_shared<Column>(to, column->size());
  std::string scratch;
  for (std::size_t row = 0; row < column->size(); ++row) {
    try {
      converted->set(row, convert_cell(column->cell(row), from, to, scratch));
    } catch (const RowError& error) {
      faults.add(row, error);
      converted->set_null(row);
    }
  }
  return converted;
}

int compare_cells(const Cell& left, const Cell& right, Kind kind) {
  if (left.null || right.null) return static_cast<int>(right.null) - static_cast<int>(left.null);
  const auto sign = [](const auto& one, const auto& other) { return one < other ? -1 : other < one ? 1 : 0; };
  if (kind == Kind::Float) return sign(left.real(), right.real());
  if (kind == Kind::WideDecimal) return big_compare(left.bytes, right.bytes);
  return kind > Kind::WideDecimal ? sign(left.bytes.compare(right.bytes), 0) : sign(left.number, right.number);
}

double real_value(const Cell& cell, const Type& type) {
  if (type.kind == Kind::Float) return cell.real();
  if (type.kind == Kind::WideDecimal) {
    double value = 0;
    if (std::from_chars(cell.bytes.begin(), cell.bytes.end(), value).ec == std::errc{}) return value;
    const data::DecimalDigits digits = data::split_decimal(cell.bytes).value_or(data::DecimalDigits{});
    return digits.whole.empty() ? 0 : digits.negative ? -HUGE_VAL : HUGE_VAL;
  }
  const auto value = static_cast<double>(cell.number);
  return type.kind == Kind::Decimal ? value / static_cast<double>(kPowersOfTen[type.scale]) : value;
}

}  // namespace etl::flow
