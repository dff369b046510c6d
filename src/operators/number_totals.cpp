
#include <algorithm>
#include <cmath>

#include "expression/arithmetic.hpp"
#include "expression/big_decimal.hpp"
#include "operators/accumulators.hpp"

namespace etl::flow {
namespace {

std::string mean_digits(std::string_view sum, std::int64_t count) {
  return big_divide(sum, std::to_string(count), std::max(big_places(sum), kQuotientScale), Rounding::HalfUp);
}

struct ExactSum {
  struct State {
    __int128 sum = 0;
    std::int64_t count = 0;
  };

  static std::size_t add(State& state, const Cell& cell) {
    state.sum += cell.number;
    ++state.count;
    return 0;
  }
  Cell result(const State& state, std::string& scratch) const {
    if (state.count == 0) return {};
    if (!mean) return exact_result(state.sum, type);
    return Cell::of_bytes(scratch = mean_digits(big_of_units(state.sum, type.scale), state.count));
  }

  Type type;
  bool mean;
};

struct WideSum {
  struct State {
    std::string sum = "0";
    std::int64_t count = 0;
  };

  static std::size_t add(State& state, const Cell& cell) {
    state.sum = big_add(state.sum, cell.bytes);
    ++state.count;
    return 0;
  }
  Cell result(const State& state, std::string& scratch) const {
    if (state.count == 0) return {};
    return Cell::of_bytes(mean ? scratch = mean_digits(state.sum, state.count) : state.sum);
  }

  bool mean;
};

struct RealSum {
  struct State {
    double sum = 0;
    std::int64_t count = 0;
  };

  static std::size_t add(State& state, const Cell& cell) {
    state.sum += cell.real();
    ++state.count;
    return 0;
  }
  Cell result(const State& state, std::string& /*scratch*/) const {
    return state.count == 0 ? Cell{} : real_result(mean ? state.sum / static_cast<double>(state.count) : state.sum);
  }

  bool mean;
};

// Welford's method, which large values with a small spread do not upset.
struct Deviation {
  struct State {
    double count = 0;
    double mean = 0;
    double squares = 0;
  };

  std::size_t add(State& state, const Cell& cell) const {
    const double value = real_value(cell, type);
    const double step = value - state.mean;
    state.mean += step / ++state.count;
    state.squares += step * (value - state.mean);
    return 0;
  }
  Cell result(const State& state, std::string& /*scratch*/) const {
    return state.count <= lost_freedom ? Cell{} : real_result(std::sqrt(state.squares / (state.count - lost_freedom)));
  }

  Type type;
  double lost_freedom;
};

struct Percentile {
  // 0.07 * 100 is a little more than 7.
  static constexpr double kJustBelowOne = 1 - 1e-15;
  using State = std::vector<double>;

  std::size_t add(State& state, const Cell& cell) const {
    state.push_back(real_value(cell, type));
    return sizeof(double);
  }
  Cell result(State& state, std::string& /*scratch*/) const {
    if (state.empty()) return {};
    std::ranges::sort(state);
    const auto count = static_cast<double>(state.size());
    const double rank = method == "exclusive" ? share * (count + 1)
                        : method == "nearest" ? std::ceil(share * count * kJustBelowOne)
                                              : share * (count - 1) + 1;
    const double place = std::clamp(rank, 1.0, count) - 1;
    const auto below = static_cast<std::size_t>(place);
    const double above = state[std::min(below + 1, state.size() - 1)];
    return real_result(state[below] + (above - state[below]) * (place - std::floor(place)));
  }

  Type type;
  double share;
  std::string method;
};

void require_numbers(const Type& argument) {
  if (!argument.is_number()) fail("it needs numbers, not {}; cast(... as TYPE) converts", data::type_name(argument));
}

Aggregate adding_up(const Type& argument, bool mean) {
  require_numbers(argument);
  if (argument.kind == Kind::Float) return aggregate_by(kFloat, RealSum{mean});
  if (argument.kind == Kind::WideDecimal) return aggregate_by(kDecimal, WideSum{mean});
  const Type type =
      argument.kind == Kind::Integer ? kInteger : data::decimal_type(data::kMaxNarrowDigits, argument.scale);
  return aggregate_by(mean ? kDecimal : type, ExactSum{type, mean});
}

}  // namespace

Aggregate sum_of(const Type& argument, const std::vector<std::string>& /*settings*/) {
  return adding_up(argument, false);
}
Aggregate average_of(const Type& argument, const std::vector<std::string>& /*settings*/) {
  return adding_up(argument, true);
}

Aggregate sample_deviation_of(const Type& argument, const std::vector<std::string>& /*settings*/) {
  require_numbers(argument);
  return aggregate_by(kFloat, Deviation{argument, 1});
}

Aggregate whole_deviation_of(const Type& argument, const std::vector<std::string>& /*settings*/) {
  require_numbers(argument);
  return aggregate_by(kFloat, Deviation{argument, 0});
}

Aggregate percentile_of(const Type& argument, const std::vector<std::string>& settings) {
  require_numbers(argument);
  std::string scratch;
  const double share = settings.empty() ? 0.5 : parse_cell(settings[0], kFloat, scratch).real();
  const std::string method = settings.size() > 1 ? settings[1] : "inclusive";
  if (share < 0 || share > 1) fail("a percentile's share is from 0 to 1");
  if (method != "inclusive" && method != "exclusive" && method != "nearest") {
    fail("a percentile's method is 'inclusive', 'exclusive' or 'nearest'");
  }
  return aggregate_by(kFloat, Percentile{argument, share, method});
}

}  // namespace etl::flow
