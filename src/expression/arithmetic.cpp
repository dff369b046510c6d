// + - * / % and the minus sign. Integers and decimals stay exact; a float makes the result a float.

#include "expression/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "base/date.hpp"
#include "expression/big_decimal.hpp"
#include "expression/function.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

using data::kMaxNarrowDigits;
using data::kPowersOfTen;
using BigOperation = std::string (*)(std::string_view, std::string_view);

// A product with more places would leave too few digits before the point.
constexpr int kMostNarrowScale = 8;

bool either_is(const Call& call, Kind kind) { return call.type(0).kind == kind || call.type(1).kind == kind; }

template <typename Operation>
Signature on_floats(const Call& call, Operation operation) {
  return row_by_row(kFloat, [operation, left = call.type(0), right = call.type(1)](Cells cells, std::string&) {
    return real_result(operation(real_value(cells[0], left), real_value(cells[1], right)));
  });
}

Signature on_wide(Call& call, BigOperation operation) {
  call.cast(0, kDecimal);
  call.cast(1, kDecimal);
  return row_by_row(kDecimal, [operation](Cells cells, std::string& scratch) {
    return Cell::of_bytes(scratch = operation(cells[0].bytes, cells[1].bytes));
  });
}

// `exact` gets both at the result's scale, or for a product at their own.
template <typename Exact, typename Real>
Signature calculate(Call& call, Exact exact, Real real, BigOperation big) {
  call.require_number(0);
  call.require_number(1);
  if (either_is(call, Kind::Float)) return on_floats(call, real);
  const int left = call.type(0).scale;
  const int right = call.type(1).scale;
  const bool product = big == big_multiply;
  const int scale = product ? left + right : std::max(left, right);
  if (either_is(call, Kind::WideDecimal) || scale > kMostNarrowScale) return on_wide(call, big);
  const Type type = either_is(call, Kind::Decimal) ? data::decimal_type(kMaxNarrowDigits, scale) : kInteger;
  const __int128 left_factor = product ? 1 : kPowersOfTen[scale - left];
  const __int128 right_factor = product ? 1 : kPowersOfTen[scale - right];
  return row_by_row(type, [=](Cells cells, std::string& /*scratch*/) {
    return exact_result(exact(cells[0].number * left_factor, cells[1].number * right_factor), type);
  });
}

Signature shift_date(Call& call, int direction) {
  call.require(1, kInteger);
  return row_by_row(kDate, [direction](Cells cells, std::string& /*scratch*/) {
    return date_result(cells[0].number + static_cast<__int128>(cells[1].number) * direction);
  });
}

// A parameter such as ${TXDATE} is a date where it reads as one.
void take_dates_as_such(Call& call) {
  for (const std::size_t i : {0, 1}) {
    const auto value = call.type(i).kind == Kind::Text ? call.constant(i) : std::nullopt;
    if (value && value->bytes.size() == 10 && Date::try_parse(value->bytes)) call.cast(i, kDate);
  }
}

Signature add(Call& call) {
  take_dates_as_such(call);
  if (call.type(0).kind == Kind::Date) return shift_date(call, 1);
  return calculate(call, std::plus<>(), std::plus<>(), big_add);
}

Signature subtract(Call& call) {
  take_dates_as_such(call);
  if (call.type(0).kind != Kind::Date) return calculate(call, std::minus<>(), std::minus<>(), big_subtract);
  if (call.type(1).kind != Kind::Date) return shift_date(call, -1);
  return row_by_row(kInteger,
                    [](Cells cells, std::string&) { return Cell::of_number(cells[0].number - cells[1].number); });
}

Signature multiply(Call& call) { return calculate(call, std::multiplies<>(), std::multiplies<>(), big_multiply); }

template <typename Number>
Number as_divisor(Number value) {
  if (value == 0) throw RowError("division by zero", "range");
  return value;
}

Signature remainder_of(Call& call) {
  return calculate(
      call, [](__int128 left, __int128 right) { return left % as_divisor(right); },
      [](double left, double right) { return std::fmod(left, as_divisor(right)); }, big_remainder);
}

Signature quotient(Call& call) {
  call.require_number(0);
  call.require_number(1);
  if (either_is(call, Kind::Float))
    return on_floats(call, [](double left, double right) { return left / as_divisor(right); });
  return on_wide(call, [](std::string_view left, std::string_view right) {
    return big_divide(left, right, std::max({kQuotientScale, big_places(left), big_places(right)}), Rounding::HalfUp);
  });
}

Signature whole_quotient(Call& call) {
  call.expect({kInteger, kInteger});
  return row_by_row(kInteger, [](Cells cells, std::string& /*scratch*/) {
    return exact_result(static_cast<__int128>(cells[0].number) / as_divisor(cells[1].number), kInteger);
  });
}

// `always` is for the minus sign; otherwise only a negative number is turned.
Signature turn_sign(Call& call, bool always) {
  call.expect(1, 1);
  call.require_number(0);
  const Type given = call.type(0);
  const Type type = given.kind == Kind::Integer ? kInteger : Type{given.kind, 64, false, given.precision, given.scale};
  return row_by_row(type, [=](Cells cells, std::string& scratch) {
    const Cell& cell = cells[0];
    if (!always && real_value(cell, type) >= 0 && !cell.bytes.starts_with('-')) return cell;
    if (type.kind == Kind::Float) return Cell::of_real(0 - cell.real());
    if (type.kind == Kind::WideDecimal) return Cell::of_bytes(scratch = big_subtract("0", cell.bytes));
    return exact_result(-static_cast<__int128>(cell.number), type);
  });
}

const FunctionSet kArithmetic("", {{"+", add},
                                   {"-", subtract},
                                   {"*", multiply},
                                   {"/", quotient},
                                   {"%", remainder_of},
                                   {"div", whole_quotient},
                                   {"negate", [](Call& call) { return turn_sign(call, true); }},
                                   {"abs", [](Call& call) { return turn_sign(call, false); }}});

}  // namespace

Cell exact_result(__int128 value, const Type& type) {
  const std::int64_t most = type.kind == Kind::Decimal ? kPowersOfTen[kMaxNarrowDigits] - 1 : INT64_MAX;
  if (value > most || value < (type.kind == Kind::Decimal ? -most : INT64_MIN)) {
    throw RowError(fmt::format("the result is out of range for {}; cast(... as decimal) gives any number of digits",
                               data::type_name(type)),
                   "range");
  }
  return Cell::of_number(static_cast<std::int64_t>(value));
}

Cell real_result(double value) {
  if (!std::isfinite(value)) throw RowError("the result is not a finite number", "range");
  return Cell::of_real(value);
}

Cell date_result(__int128 days) {
  if (days < data::kFirstDay || days > data::kLastDay)
    throw RowError("the result is not in the years 1 to 9999", "range");
  return Cell::of_number(static_cast<std::int64_t>(days));
}

Cell timestamp_result(__int128 micros) {
  date_result(divide_rounded(micros, data::kMicrosPerDay, Rounding::Floor));
  return Cell::of_number(static_cast<std::int64_t>(micros));
}

}  // namespace etl::flow
