// = <> < <= > >=, between, in, is null, least, greatest and nullif.

#include <algorithm>
#include <numeric>

#include "expression/function.hpp"

namespace etl::flow {
namespace {

// The outcomes of a comparison for which an operator is true.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;

template <typename Value>
unsigned outcome_of(const Value& left, const Value& right) {
  return left < right ? kLess : left == right ? kEqual : kGreater;
}

// `outcome` takes the two columns and a row, and is also called where one is NULL.
template <typename Outcome>
Signature comparing(unsigned wanted, Outcome outcome) {
  return {kBoolean, [=](std::span<const ColumnPtr> arguments, std::size_t rows, Faults& /*faults*/) -> ColumnPtr {
            auto result = std::make_shared<Column>(kBoolean, rows);
            std::int64_t* truths = result->numbers();
            const Column& left = *arguments[0];
            const Column& right = *arguments.back();
            for (std::size_t row = 0; row < rows; ++row) truths[row] = (outcome(left, right, row) & wanted) != 0;
            for (const ColumnPtr& argument : arguments) {
              if (argument->has_nulls()) result->mask(argument->validity());
            }
            return result;
          }};
}

Signature compare_numbers(Call& call, unsigned wanted) {
  const Type left = call.type(0);
  const Type right = call.type(1);
  if (left.kind == Kind::Float || right.kind == Kind::Float) {
    return comparing(wanted, [=](const Column& one, const Column& other, std::size_t row) {
      return outcome_of(real_value(one.cell(row), left), real_value(other.cell(row), right));
    });
  }
  const int scale = std::max(left.scale, right.scale);
  const __int128 left_factor = data::kPowersOfTen[scale - left.scale];
  const __int128 right_factor = data::kPowersOfTen[scale - right.scale];
  return comparing(wanted, [=](const Column& one, const Column& other, std::size_t row) {
    return outcome_of(one.number(row) * left_factor, other.number(row) * right_factor);
  });
}

Signature compare_texts(Call& call, unsigned wanted) {
  const auto fixed = call.constant(1);
  if (!fixed || fixed->null || (wanted != kEqual && wanted != (kLess | kGreater))) {
    return comparing(wanted, [](const Column& one, const Column& other, std::size_t row) {
      return outcome_of(one.bytes(row).compare(other.bytes(row)), 0);
    });
  }
  Signature signature = comparing(wanted, [text = fixed->bytes](const Column& one, const Column&, std::size_t row) {
    return one.bytes(row) == text ? kEqual : kLess;
  });
  signature.arguments = 1;
  return signature;
}

Signature compare(Call& call, unsigned wanted) {
  const auto narrow = [&](std::size_t i) { return call.type(i).is_number() && !call.type(i).holds_bytes(); };
  const bool floats = call.type(0).kind == Kind::Float || call.type(1).kind == Kind::Float;
  if ((narrow(0) && narrow(1)) || (floats && call.type(0).is_number() && call.type(1).is_number())) {
    return compare_numbers(call, wanted);
  }
  const Kind kind = call.unify({0, 1}).kind;
  if (narrow(0)) return compare_numbers(call, wanted);
  if (kind > Kind::WideDecimal) return compare_texts(call, wanted);
  return comparing(wanted, [kind](const Column& one, const Column& other, std::size_t row) {
    return outcome_of(compare_cells(one.cell(row), other.cell(row), kind), 0);
  });
}

Binder comparison(unsigned wanted) {
  return [wanted](Call& call) { return compare(call, wanted); };
}

Type unify_all(Call& call) {
  std::vector<std::size_t> all(call.size());
  std::iota(all.begin(), all.end(), 0);
  return call.unify(all);
}

Signature between(Call& call) {
  call.expect(3, 3);
  const Kind kind = unify_all(call).kind;
  const auto test = [kind](Cells cells, std::string& /*scratch*/) {
    if (cells[0].null) return Cell{};
    const bool below = !cells[1].null && compare_cells(cells[0], cells[1], kind) < 0;
    const bool above = !cells[2].null && compare_cells(cells[0], cells[2], kind) > 0;
    return below || above ? Cell::of_number(0) : cells[1].null || cells[2].null ? Cell{} : Cell::of_number(1);
  };
  return row_by_row(kBoolean, test, Nulls::Pass);
}

Signature among(Call& call) {
  call.expect(2, SIZE_MAX);
  const Kind kind = unify_all(call).kind;
  const auto less = [kind](const Cell& left, const Cell& right) { return compare_cells(left, right, kind) < 0; };
  std::size_t varying = call.size();
  std::vector<Cell> fixed;
  while (varying > 1 && call.constant(varying - 1)) fixed.push_back(*call.constant(--varying));
  std::ranges::sort(fixed, less);
  const auto test = [=](Cells cells, std::string& /*scratch*/) {
    if (cells[0].null) return Cell{};
    bool unknown = !fixed.empty() && fixed[0].null;
    for (const Cell& item : cells.subspan(1)) {
      if (compare_cells(cells[0], item, kind) == 0) return Cell::of_number(1);
      unknown = unknown || item.null;
    }
    if (std::ranges::binary_search(fixed, cells[0], less)) return Cell::of_number(1);
    return unknown ? Cell{} : Cell::of_number(0);
  };
  Signature signature = row_by_row(kBoolean, test, Nulls::Pass);
  signature.arguments = varying;
  return signature;
}

Signature null_test(Call& /*call*/) {
  return {kBoolean, [](std::span<const ColumnPtr> arguments, std::size_t rows, Faults& /*faults*/) -> ColumnPtr {
            auto result = std::make_shared<Column>(kBoolean, rows);
            for (std::size_t row = 0; row < rows; ++row) result->set_number(row, arguments[0]->is_null(row) ? 1 : 0);
            return result;
          }};
}

// NULLs are passed over.
Binder extreme(int direction) {
  return [direction](Call& call) {
    call.expect(1, SIZE_MAX);
    const Type type = unify_all(call);
    const auto choose = [direction, kind = type.kind](Cells cells, std::string& /*scratch*/) {
      Cell best;
      for (const Cell& cell : cells) {
        if (best.null || (!cell.null && compare_cells(cell, best, kind) * direction > 0)) best = cell;
      }
      return best;
    };
    return row_by_row(type, choose, Nulls::Pass);
  };
}

Signature null_if(Call& call) {
  call.expect(2, 2);
  const Type type = unify_all(call);
  const auto choose = [kind = type.kind](Cells cells, std::string& /*scratch*/) {
    return compare_cells(cells[0], cells[1], kind) == 0 ? Cell{} : cells[0];
  };
  return row_by_row(type, choose, Nulls::Pass);
}

const FunctionSet kComparisons("", {{"=", comparison(kEqual)},
                                    {"<>", comparison(kLess | kGreater)},
                                    {"<", comparison(kLess)},
                                    {"<=", comparison(kLess | kEqual)},
                                    {">", comparison(kGreater)},
                                    {">=", comparison(kGreater | kEqual)},
                                    {"between", between},
                                    {"in", among},
                                    {"is null", null_test},
                                    {"least", extreme(-1)},
                                    {"greatest", extreme(1)},
                                    {"nullif", null_if}});

}  // namespace
}  // namespace etl::flow
