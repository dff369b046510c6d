// and, or, not, case, if, coalesce and try. A fault in a branch that a row does not take is no fault of that row.

#include <algorithm>
#include <numeric>

#include "expression/function.hpp"

namespace etl::flow {
namespace {

using Columns = std::span<const ColumnPtr>;

// `decisive` is the value that settles it: false for and, true for or.
Signature connect(Call& call, std::int64_t decisive) {
  for (std::size_t i = 0; i < call.size(); ++i) call.require(i, kBoolean);
  Signature signature{kBoolean};
  signature.kernel = [decisive](Columns arguments, std::size_t rows, Faults& /*faults*/) -> ColumnPtr {
    std::vector<std::uint8_t> settled(rows);
    std::vector<std::uint8_t> known((rows + 7) / 8, 0xFF);
    for (const ColumnPtr& argument : arguments) {
      const std::int64_t* truths = argument->numbers();
      for (std::size_t row = 0; row < rows; ++row) {
        settled[row] |= static_cast<int>(truths[row] == decisive) & static_cast<int>(!argument->is_null(row));
      }
      for (std::size_t at = 0; at < known.size(); ++at) known[at] &= argument->validity()[at];
    }
    auto result = std::make_shared<Column>(kBoolean, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      result->set_number(row, settled[row] == decisive ? 1 : 0);
      known[row / 8] |= settled[row] << row % 8;
    }
    result->mask(known.data());
    return result;
  };
  signature.reaches = [decisive](Columns arguments, std::size_t argument, std::size_t row) {
    return std::ranges::none_of(arguments.first(argument), [&](const ColumnPtr& earlier) {
      return !earlier->is_null(row) && earlier->number(row) == decisive;
    });
  };
  return signature;
}

Signature invert(Call& call) {
  call.expect({kBoolean});
  return row_by_row(kBoolean,
                    [](Cells cells, std::string& /*scratch*/) { return Cell::of_number(1 - cells[0].number); });
}

// From `first` on, tests and values take turns, and the last is the value for no match.
template <typename Holds>
Signature choose(Call& call, std::size_t first, Holds holds) {
  std::vector<std::size_t> values;
  for (std::size_t i = first + 1; i < call.size(); i += 2) values.push_back(i);
  values.push_back(call.size() - 1);
  const Type type = call.unify(values);
  const std::size_t last = call.size() - 1;
  // The first test before `limit` that holds, or else at least `limit`.
  const auto first_match = [=](Columns arguments, std::size_t limit, std::size_t row) {
    std::size_t test = first;
    while (test < limit && !holds(arguments, test, row)) test += 2;
    return test;
  };
  Signature signature{type};
  signature.kernel = [=](Columns arguments, std::size_t rows, Faults& /*faults*/) -> ColumnPtr {
    auto result = std::make_shared<Column>(type, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      result->set(row, arguments[std::min(first_match(arguments, last, row) + 1, last)]->cell(row));
    }
    return result;
  };
  signature.reaches = [=](Columns arguments, std::size_t argument, std::size_t row) {
    return argument < first || first_match(arguments, argument, row) == argument - (argument - first) % 2;
  };
  return signature;
}

Signature choose_by_condition(Call& call) {
  for (std::size_t i = 0; i + 1 < call.size(); i += 2) call.require(i, kBoolean);
  return choose(call, 0,
                [](Columns arguments, std::size_t test, std::size_t row) { return arguments[test]->number(row) != 0; });
}

Signature choose_by_subject(Call& call) {
  std::vector<std::size_t> compared{0};
  for (std::size_t i = 1; i + 1 < call.size(); i += 2) compared.push_back(i);
  return choose(call, 1, [kind = call.unify(compared).kind](Columns arguments, std::size_t test, std::size_t row) {
    return !arguments[0]->is_null(row) && compare_cells(arguments[0]->cell(row), arguments[test]->cell(row), kind) == 0;
  });
}

Signature if_else(Call& call) {
  call.expect(3, 3);
  return choose_by_condition(call);
}

Signature first_value(Call& call) {
  call.expect(1, SIZE_MAX);
  std::vector<std::size_t> all(call.size());
  std::iota(all.begin(), all.end(), 0);
  const auto first = [](Cells cells, std::string& /*scratch*/) {
    return *std::find_if(cells.begin(), cells.end() - 1, [](const Cell& cell) { return !cell.null; });
  };
  Signature signature = row_by_row(call.unify(all), first, Nulls::Pass);
  signature.reaches = [](Columns arguments, std::size_t argument, std::size_t row) {
    return std::ranges::all_of(arguments.first(argument),
                               [&](const ColumnPtr& earlier) { return earlier->is_null(row); });
  };
  return signature;
}

Signature or_null(Call& call) {
  call.expect(1, 1);
  Signature signature{call.type(0),
                      [](Columns arguments, std::size_t /*rows*/, Faults& /*faults*/) { return arguments[0]; }};
  signature.reaches = [](Columns /*arguments*/, std::size_t /*argument*/, std::size_t /*row*/) { return false; };
  return signature;
}

const FunctionSet kChoices("", {{"and", [](Call& call) { return connect(call, 0); }},
                                {"or", [](Call& call) { return connect(call, 1); }},
                                {"not", invert},
                                {"case", choose_by_condition},
                                {"case of", choose_by_subject},
                                {"if", if_else},
                                {"coalesce", first_value},
                                {"try", or_null}});

}  // namespace
}  // namespace etl::flow
