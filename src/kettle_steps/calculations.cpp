// Arithmetic and the calendar, where Java's differ from a flow's own.

#include <algorithm>
#include <cmath>

#include "expression/big_decimal.hpp"
#include "kettle_steps/common.hpp"
#include "masks/date_layout.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

using flow::Cells;
using flow::Rounding;

constexpr int kQuotientDigits = 34;

// Of two numbers of one type. Integers drop the remainder, and a Number may become infinite.
flow::Signature bind_divide(flow::Call& call) {
  call.expect(2, 2);
  const data::Type type = call.unify({0, 1});
  if (type.kind == data::Kind::Integer) return flow::find_function("div", "")(call);
  if (type.kind == data::Kind::Float)
    return flow::row_by_row(type,
                            [](Cells cells, std::string&) { return Cell::of_real(cells[0].real() / cells[1].real()); });
  for (const std::size_t i : {0, 1}) call.cast(i, flow::kDecimal);
  return flow::row_by_row(flow::kDecimal, [](Cells cells, std::string& digits) {
    digits = flow::big_divide(cells[0].bytes, cells[1].bytes, kQuotientDigits, Rounding::HalfEven);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    return Cell::of_bytes(digits);
  });
}

// By the number of a mode of Java's BigDecimal, or -1 for halves towards positive infinity.
Rounding rounding_of(std::int64_t mode) {
  using enum Rounding;
  constexpr std::array kModes{HalfCeiling, Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven};
  if (mode < -1 || mode + 1 >= std::ssize(kModes))
    throw flow::RowError(fmt::format("there is no rounding mode {}", mode));
  return kModes[mode + 1];
}

// kettle_round(number, places, mode). A Number is rounded as the digits that it prints as.
flow::Signature bind_round(flow::Call& call) {
  call.expect(3, 3);
  const ValueType type = value_type(call.type(0));
  if (!is_numeric(type)) call.reject("needs a number");
  const Converter to_digits(call.field(0), ValueType::BigNumber);
  const Converter back(make_field({}, ValueType::BigNumber), type);
  return flow::row_by_row(flow_type(type), [=](Cells cells, std::string& scratch) {
    if (type == ValueType::Number && !std::isfinite(cells[0].real())) return cells[0];
    const auto places = static_cast<int>(std::clamp<std::int64_t>(cells[1].number, -400, 400));
    const std::string rounded =
        flow::big_round(to_digits.convert(cells[0], scratch).bytes, places, rounding_of(cells[2].number));
    return type == ValueType::BigNumber ? Cell::of_bytes(scratch = rounded)
                                        : back.convert(Cell::of_bytes(rounded), scratch);
  });
}

flow::Signature bind_root(flow::Call& call) {
  call.expect({flow::kFloat});
  return flow::row_by_row(flow::kFloat,
                          [](Cells cells, std::string&) { return Cell::of_real(std::sqrt(cells[0].real())); });
}

// Weeks start on Sunday, and the first is the one with January 1 in it.
flow::Signature bind_week(flow::Call& call) {
  call.expect({flow::kTimestamp});
  return flow::row_by_row(flow::kInteger, [](Cells cells, std::string&) {
    return Cell::of_number(masks::Moment(cells[0].number).field('w'));
  });
}

// Both ends count, and so does the time of day.
flow::Signature bind_working_days(flow::Call& call) {
  call.expect({flow::kTimestamp, flow::kTimestamp});
  return flow::row_by_row(flow::kInteger, [](Cells cells, std::string&) {
    const auto [first, last] = std::minmax(cells[0].number, cells[1].number);
    const std::int64_t days = (last - first) / data::kMicrosPerDay + 1;
    std::int64_t working = days / 7 * 5;
    for (std::int64_t day = 0; day < days % 7; ++day)
      working += masks::day_of_week(masks::Moment(first).days + day) % 6 != 0 ? 1 : 0;
    return Cell::of_number(cells[0].number < cells[1].number ? -working : working);
  });
}

// In whole milliseconds, as the clocks show them.
flow::Signature bind_span(flow::Call& call) {
  call.expect({flow::kTimestamp, flow::kTimestamp});
  return flow::row_by_row(flow::kInteger, [](Cells cells, std::string&) {
    return Cell::of_number((cells[0].number - cells[1].number) / 1000);
  });
}

// The milliseconds since midnight of a time of day, read by a mask.
flow::Signature bind_time_of_day(flow::Call& call) {
  call.expect({flow::kText, flow::kText});
  return flow::row_by_row(flow::kInteger, [](Cells cells, std::string& scratch) {
    try {
      const Field time = make_field({}, ValueType::Date, {.mask = std::string(cells[1].bytes), .lenient_dates = true});
      return Cell::of_number(Parser(time).convert(cells[0].bytes, scratch).number / 1000);
    } catch (const Error& error) {
      throw flow::RowError(error.what(), "malformed");
    }
  });
}

const flow::FunctionSet kCalculations("kettle", {{"kettle_divide", bind_divide},
                                                 {"kettle_round", bind_round},
                                                 {"kettle_sqrt", bind_root},
                                                 {"kettle_week", bind_week},
                                                 {"kettle_working_days", bind_working_days},
                                                 {"kettle_span", bind_span},
                                                 {"kettle_time_of_day", bind_time_of_day}});

}  // namespace
}  // namespace etl::kettle
