#pragma once

#include "expression/expression.hpp"

namespace etl::flow {

// One part of a typed expression: a field, a constant, or a function of other parts.
struct BoundExpression::Node {
  using Ptr = std::shared_ptr<const Node>;

  Field field;
  std::optional<std::size_t> position;
  // A column of one row.
  ColumnPtr constant;
  bool literal = false;  // NULL, a text in quotes or a parameter, which take the type that their place calls for
  Signature function;
  std::vector<Ptr> arguments;
  std::vector<Ptr> kept;  // constants that the kernel may hold views of

  ColumnPtr evaluate(const Chunk& chunk, Faults& faults) const;
  // Calls `visit` with the position of each field that it uses.
  void each_position(const std::function<void(std::size_t)>& visit) const;
};

using NodePtr = BoundExpression::Node::Ptr;

NodePtr constant_node(const Type& type, const Cell& cell, bool literal = false);
// A constant is converted at once, and throws if it does not fit.
NodePtr cast_node(const NodePtr& node, const Type& type);
// The narrowest type of a number that is written so, if it is one.
std::optional<Type> type_of_number(std::string_view text);

}  // namespace etl::flow
