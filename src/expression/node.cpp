#include "expression/node.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "expression/big_decimal.hpp"

namespace etl::flow {

namespace {

// A function such as concat makes a value even of a NULL that stands for a fault.
ColumnPtr null_where_faulty(const Column& column, const Faults& faults) {
  RowList rows(column.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (const auto& entry : faults.rows()) rows[entry.first] = kNoRow;
  return take(column, rows);
}

}  // namespace

using Node = BoundExpression::Node;

ColumnPtr Node::evaluate(const Chunk& chunk, Faults& faults) const {
  if (position) return chunk.columns[*position];
  if (constant) return repeated(field.type, constant->cell(0), chunk.rows);
  std::vector<ColumnPtr> values;
  values.reserve(arguments.size());
  for (const Ptr& argument : arguments) {
    Faults own;
    values.push_back(argument->evaluate(chunk, own));
    if (!own.empty()) values.back() = null_where_faulty(*values.back(), own);
    for (const auto& [row, fault] : own.rows()) {
      if (!function.reaches || function.reaches(values, values.size() - 1, row)) faults.add(row, fault);
    }
  }
  return function.kernel(values, chunk.rows, faults);
}

void Node::each_position(const std::function<void(std::size_t)>& visit) const {
  if (position) visit(*position);
  for (const Ptr& argument : arguments) argument->each_position(visit);
}

NodePtr constant_node(const Type& type, const Cell& cell, bool literal) {
  return std::make_shared<Node>(Node{.field = {.type = type}, .constant = repeated(type, cell, 1), .literal = literal});
}

NodePtr cast_node(const NodePtr& node, const Type& type) {
  const Type from = node->field.type;
  if (from == type && !node->literal) return node;
  std::string scratch;
  if (node->constant) return constant_node(type, convert_cell(node->constant->cell(0), from, type, scratch));
  Kernel kernel = [from, type, name = node->field.name](auto arguments, std::size_t /*rows*/, Faults& faults) {
    Faults own;
    ColumnPtr converted = convert(arguments[0], from, type, own);
    own.blame(name);
    for (const auto& [row, fault] : own.rows()) faults.add(row, fault);
    return converted;
  };
  return std::make_shared<Node>(
      Node{.field = {.type = type}, .function = {type, std::move(kernel)}, .arguments = {node}});
}

std::optional<Type> type_of_number(std::string_view text) {
  text = trim(text);
  if (parse_integer(text)) return kInteger;
  const auto digits = data::split_decimal(text);
  if (!digits) return text.find_first_of("eE") == std::string_view::npos ? std::nullopt : std::optional(kFloat);
  const int scale = big_places(text);
  return data::decimal_type(std::max(static_cast<int>(digits->whole.size()), 1) + scale, scale);
}

ColumnPtr BoundExpression::evaluate(const Chunk& chunk, Faults& faults) const { return root_->evaluate(chunk, faults); }

BoundExpression BoundExpression::as(const Type& type) const {
  Field field = field_;
  field.type = type;
  return {cast_node(root_, type), std::move(field)};
}

std::optional<std::size_t> BoundExpression::position() const { return root_->position; }

void BoundExpression::mark(Needs& needs) const {
  root_->each_position([&](std::size_t position) { needs[position] = true; });
}

bool BoundExpression::harmless() const { return root_->position || root_->constant; }

RowList true_rows(const Column& condition, std::size_t rows, RowList* others) {
  // A NULL is held as 0.
  const std::int64_t* truths = condition.numbers();
  RowList list(rows + 1);
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    list[count] = row;
    count += truths[row] != 0 ? 1 : 0;
  }
  list.resize(count);
  for (std::uint32_t row = 0; others != nullptr && row < rows; ++row) {
    if (truths[row] == 0) others->push_back(row);
  }
  return list;
}

}  // namespace etl::flow
