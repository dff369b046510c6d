#include <algorithm>
#include <cmath>

#include "expression/arithmetic.hpp"
#include "expression/big_decimal.hpp"
#include "expression/function.hpp"

namespace etl::flow {
namespace {

int read_places(Call& call, std::size_t argument) {
  const std::int64_t places = call.size() > argument ? call.constant_integer(argument) : 0;
  if (places < -data::kMaxNarrowDigits || places > 100) call.reject("takes from -18 to 100 places");
  return static_cast<int>(places);
}

// A float is rounded as the digits that it prints as, so 2.675 gives 2.68.
Signature round_digits(Call& call, int places, Rounding rounding) {
  const Type given = call.type(0);
  const Type type = given.kind == Kind::Float ? kFloat : data::decimal_type(0, std::max(places, 0));
  return row_by_row(type, [=](Cells cells, std::string& scratch) {
    scratch = big_round(convert_cell(cells[0], given, kDecimal, scratch).bytes, places, rounding);
    const Cell digits = Cell::of_bytes(scratch);
    return type.kind == Kind::Float ? real_result(real_value(digits, kDecimal)) : digits;
  });
}

Signature round_scaled(Call& call, int places, Rounding rounding) {
  const Type given = call.type(0);
  const int scale = std::max(places, 0);
  const Type type = given.kind == Kind::Integer ? kInteger : data::decimal_type(data::kMaxNarrowDigits, scale);
  const __int128 divisor = data::kPowersOfTen[given.scale - places];
  const __int128 factor = data::kPowersOfTen[scale - places];
  return row_by_row(type, [=](Cells cells, std::string& /*scratch*/) {
    return exact_result(divide_rounded(cells[0].number, divisor, rounding) * factor, type);
  });
}

Binder rounder(Rounding rounding) {
  return [rounding](Call& call) {
    call.expect(1, 2);
    call.require_number(0);
    const Type& type = call.type(0);
    const int places = read_places(call, 1);
    const int dropped = type.scale - places;
    const bool narrow = type.kind == Kind::Integer || type.kind == Kind::Decimal;
    Signature signature = narrow && dropped >= 0 && dropped <= data::kMaxNarrowDigits
                              ? round_scaled(call, places, rounding)
                              : round_digits(call, places, rounding);
    signature.arguments = 1;
    return signature;
  };
}

Signature divide_to_places(Call& call) {
  call.expect(3, 3);
  const int places = read_places(call, 2);
  for (const std::size_t i : {0, 1}) {
    call.require_number(i);
    call.cast(i, kDecimal);
  }
  return row_by_row(data::decimal_type(0, std::max(places, 0)), [places](Cells cells, std::string& scratch) {
    return Cell::of_bytes(scratch = big_divide(cells[0].bytes, cells[1].bytes, places, Rounding::HalfUp));
  });
}

Binder of_real(double (*function)(double)) {
  return [function](Call& call) {
    call.expect(1, 1);
    call.require_number(0);
    return row_by_row(kFloat, [function, type = call.type(0)](Cells cells, std::string& /*scratch*/) {
      return real_result(function(real_value(cells[0], type)));
    });
  };
}

Signature raise(Call& call) {
  call.expect(2, 2);
  call.require_number(0);
  call.require_number(1);
  return row_by_row(kFloat, [base = call.type(0), exponent = call.type(1)](Cells cells, std::string& /*scratch*/) {
    return real_result(std::pow(real_value(cells[0], base), real_value(cells[1], exponent)));
  });
}

Signature sign_of(Call& call) {
  call.expect(1, 1);
  call.require_number(0);
  return row_by_row(kInteger, [kind = call.type(0).kind](Cells cells, std::string& /*scratch*/) {
    return Cell::of_number(compare_cells(cells[0], Cell{false, 0, "0"}, kind));
  });
}

const FunctionSet kNumberFunctions("", {{"round", rounder(Rounding::HalfUp)},
                                        {"round_even", rounder(Rounding::HalfEven)},
                                        {"trunc", rounder(Rounding::Down)},
                                        {"floor", rounder(Rounding::Floor)},
                                        {"ceil", rounder(Rounding::Ceiling)},
                                        {"divide", divide_to_places},
                                        {"sign", sign_of},
                                        {"power", raise},
                                        {"sqrt", of_real([](double value) { return std::sqrt(value); })},
                                        {"exp", of_real([](double value) { return std::exp(value); })},
                                        {"ln", of_real([](double value) { return std::log(value); })},
                                        {"log10", of_real([](double value) { return std::log10(value); })}});

}  // namespace
}  // namespace etl::flow
