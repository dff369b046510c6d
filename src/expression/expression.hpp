#pragma once

// The one evaluator of expressions. They are written as in SQL:
//   fee * 1.06 > 10 and city in ('北京', '上海')      case when x is null then 0 else x end
//   cast(day as date) = ${TXDATE}                    upper("Odd Name") || '-' || #3

#include <memory>
#include <string>
#include <vector>

#include "expression/function.hpp"

namespace etl::flow {

// Something is needed that a check cannot see, such as a parameter's value or a query's columns.
class NotYetKnown : public Error {
 public:
  using Error::Error;
};

// An expression that is typed for one schema. Any thread may evaluate it.
class BoundExpression {
 public:
  struct Node;

  BoundExpression() = default;
  BoundExpression(std::shared_ptr<const Node> root, Field field) : root_(std::move(root)), field_(std::move(field)) {}

  // The result, with its origin. It has a name only if the expression is just a field.
  const Field& field() const { return field_; }
  const Type& type() const { return field_.type; }
  ColumnPtr evaluate(const Chunk& chunk, Faults& faults) const;
  // The same with an exact conversion at the end.
  BoundExpression as(const Type& type) const;
  // The field's position, if the expression is just a field.
  std::optional<std::size_t> position() const;
  void mark(Needs& needs) const;
  // Whether no row can give it a fault, so that it need not be worked out if its result is unused.
  bool harmless() const;

 private:
  std::shared_ptr<const Node> root_;
  Field field_;
};

struct Syntax;

class Expression {
 public:
  // Throws an Error that shows the place.
  explicit Expression(std::string_view text);
  Expression(std::shared_ptr<const Syntax> syntax, std::string text);

  const std::string& text() const { return text_; }
  const Syntax& syntax() const { return *syntax_; }
  BoundExpression bind(const Schema& fields, const Scope& scope) const;
  // Throws unless the result is true or false.
  BoundExpression bind_condition(const Schema& fields, const Scope& scope) const;

 private:
  std::shared_ptr<const Syntax> syntax_;
  std::string text_;
};

// "net = fee * 0.9", or just "fee", which leaves the name empty.
struct Assignment {
  explicit Assignment(std::string_view text);

  std::string name;
  Expression value;
};

// What ${expression} stands for.
std::string parameter_value(std::string_view expression, const Scope& scope);

// For programs that write expressions.
std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);
// The field at this position, counted from 0, whatever its name.
std::string field_at(std::size_t position);

// An exact match wins; otherwise letter case is ignored. Throws with the nearest name.
std::size_t field_position(const Schema& fields, std::string_view name);
// The rows for which a condition came out true, and the others.
RowList true_rows(const Column& condition, std::size_t rows, RowList* others = nullptr);

}  // namespace etl::flow
