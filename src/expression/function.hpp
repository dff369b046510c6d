#pragma once

// How the functions of expressions, operators included, are written and made known.

#include <any>
#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/parameters.hpp"
#include "expression/conversion.hpp"

namespace etl::flow {

// What an expression can see besides the fields.
struct Scope {
  Parameters parameters{{}};
  std::string dialect;       // functions and operators that are registered under it are seen too
  std::any front_end;        // whatever those need
  bool provisional = false;  // in a check, where a parameter may have no value yet
};

// Works out a function for all rows of a chunk. A faulty row gives NULL.
using Kernel = std::function<ColumnPtr(std::span<const ColumnPtr> arguments, std::size_t rows, Faults& faults)>;

struct Signature {
  Type result;
  Kernel kernel;
  std::any style;  // for the field that the result becomes
  // The kernel gets only so many arguments, the rest being constants that the binder has read.
  std::size_t arguments = SIZE_MAX;
  // Whether an argument's fault in this row counts. All arguments are worked out, even those that a CASE passes over.
  std::function<bool(std::span<const ColumnPtr> arguments, std::size_t argument, std::size_t row)> reaches;
};

// A call whose arguments have their types. Its methods throw an Error that names the function.
class Call {
 public:
  virtual ~Call() = default;

  virtual const Scope& scope() const = 0;
  virtual std::size_t size() const = 0;
  // The field that the argument names, or else a nameless one of its type.
  virtual const Field& field(std::size_t argument) const = 0;
  const Type& type(std::size_t argument) const { return field(argument).type; }
  // Its value, if that is the same for all rows. The bytes last as long as the kernel.
  virtual std::optional<Cell> constant(std::size_t argument) const = 0;
  // Has the argument converted, exactly, before the kernel sees it.
  virtual void cast(std::size_t argument, const Type& type) = 0;
  // The same, but only from a type that widens to this one, or from a literal.
  virtual void require(std::size_t argument, const Type& type) = 0;
  // Brings these arguments to their common type, and returns it.
  virtual Type unify(const std::vector<std::size_t>& arguments) = 0;
  [[noreturn]] virtual void reject(std::string_view problem) const = 0;

  void expect(std::size_t least, std::size_t most) const;
  // Checks the count, of which the last `optional` may be missing, and requires each type.
  void expect(std::initializer_list<Type> types, std::size_t optional = 0);
  // Takes any kind of number, or a literal that reads as one.
  void require_number(std::size_t argument);
  std::string constant_text(std::size_t argument);
  std::int64_t constant_integer(std::size_t argument);
};

using Binder = std::function<Signature(Call&)>;

// Made once for each group of functions, at namespace scope. Names are in lower case.
struct FunctionSet {
  FunctionSet(std::string_view dialect, std::initializer_list<std::pair<std::string_view, Binder>> functions);
};
// Throws with the nearest name if there is none.
const Binder& find_function(std::string_view name, std::string_view dialect);

enum class Nulls : std::uint8_t {
  Propagate,  // any NULL argument gives NULL
  Pass
};

// A function worked out a row at a time by `Cell work(std::span<const Cell> arguments, std::string& scratch)`, which
// may throw a RowError. The result may point into the arguments or `scratch`.
template <typename Work>
Signature row_by_row(const Type& result, const Work& work, Nulls nulls = Nulls::Propagate) {
  return {result, [=](std::span<const ColumnPtr> arguments, std::size_t rows, Faults& faults) -> ColumnPtr {
            auto column = std::make_shared<Column>(result, rows);
            std::vector<Cell> cells(arguments.size());
            std::string scratch;
            for (std::size_t row = 0; row < rows; ++row) {
              bool any_null = false;
              for (std::size_t i = 0; i < cells.size(); ++i) any_null |= (cells[i] = arguments[i]->cell(row)).null;
              try {
                column->set(row, any_null && nulls == Nulls::Propagate ? Cell{} : work(cells, scratch));
              } catch (const RowError& error) {
                faults.add(row, error);
                column->set_null(row);
              }
            }
            return column;
          }};
}
using Cells = std::span<const Cell>;

}  // namespace etl::flow
