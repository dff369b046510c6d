#pragma once

// Exact arithmetic on decimals of any size, written as digits such as -12.50. A result of more than 1,000 digits, or a
// division by zero, is a RowError.

#include <cstdint>
#include <string>
#include <string_view>

namespace etl::flow {

// Up and Down are from and towards zero.
enum class Rounding : std::uint8_t { HalfUp, HalfDown, HalfEven, HalfCeiling, Up, Down, Ceiling, Floor };

std::string big_add(std::string_view left, std::string_view right);
std::string big_subtract(std::string_view left, std::string_view right);
std::string big_multiply(std::string_view left, std::string_view right);
std::string big_divide(std::string_view left, std::string_view right, int scale, Rounding rounding);
std::string big_remainder(std::string_view left, std::string_view right);
// A negative scale rounds to tens, hundreds and so on.
std::string big_round(std::string_view value, int scale, Rounding rounding);
int big_compare(std::string_view left, std::string_view right);

// How many digits follow the point.
int big_places(std::string_view value);
// units / 10^scale.
std::string big_of_units(__int128 units, int scale);
// The shortest digits that read back as the finite value, with no exponent.
std::string big_of_real(double value);

// The quotient of two integers, rounded. The divisor is not 0.
__int128 divide_rounded(__int128 dividend, __int128 divisor, Rounding rounding);

}  // namespace etl::flow
