#include "operators/projection.hpp"

#include <set>

#include "base/text.hpp"

namespace etl::flow {

Projection::Projection(const std::vector<Expression>& expressions, const Schema& input, const Scope& scope) {
  for (const Expression& expression : expressions) add(expression.bind(input, scope), {});
}

Projection::Projection(const std::vector<Assignment>& assignments, const Schema& input, const Scope& scope) {
  for (const Assignment& assignment : assignments) {
    add(assignment.value.bind(input, scope), assignment.name);
    if (fields_.back().name.empty() && !expressions_.back().position()) {
      fail("{0} needs a name, as in \"total = {1}\"", data::shown(assignment.value.text()), assignment.value.text());
    }
  }
}

Projection::Projection(const Schema& input) {
  for (std::size_t i = 0; i < input.size(); ++i) add(Expression(field_at(i)).bind(input, {}), {});
}

void Projection::add(BoundExpression expression, const std::string& name) {
  fields_.push_back(expression.field());
  if (!name.empty()) fields_.back().name = name;
  expressions_.push_back(std::move(expression));
  skipped_.push_back(false);
}

void align(Projection& left, Projection& right) {
  if (left.size() != right.size()) fail("it compares {} values with {}", left.size(), right.size());
  for (std::size_t i = 0; i < left.size(); ++i) {
    const auto type = common_type(left.fields_[i].type, right.fields_[i].type);
    if (!type) {
      fail("it cannot compare {} ({}) with {} ({}); cast(... as TYPE) converts", left.fields_[i].name,
           data::type_name(left.fields_[i].type), right.fields_[i].name, data::type_name(right.fields_[i].type));
    }
    for (Projection* each : {&left, &right}) {
      each->expressions_[i] = each->expressions_[i].as(*type);
      each->fields_[i].type = *type;
    }
  }
}

void Projection::mark(Needs& needs) const {
  for (const BoundExpression& expression : expressions_) expression.mark(needs);
}

void Projection::prune(const Needs& used, std::size_t first, Needs& needs) {
  for (std::size_t i = 0; i < size(); ++i) {
    skipped_[i] = !used[first + i] && expressions_[i].harmless();
    if (!skipped_[i]) expressions_[i].mark(needs);
  }
}

Chunk Projection::evaluate(const Chunk& chunk, Faults& faults) const {
  Chunk values{chunk.rows};
  values.columns.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) {
    values.columns.push_back(skipped_[i] ? nullptr : expressions_[i].evaluate(chunk, faults));
    faults.blame(fields_[i].name);
  }
  return values;
}

Chunk Projection::evaluate(Chunk& chunk, Port& port) const {
  Faults faults;
  const Chunk values = evaluate(chunk, faults);
  port.reject(chunk, faults);
  chunk = faults.spare(chunk);
  return faults.spare(values);
}

Chunk Projection::evaluate_or_fail(const Chunk& chunk) const {
  Faults faults;
  Chunk values = evaluate(chunk, faults);
  if (faults.empty()) return values;
  const RowFault& fault = faults.rows().begin()->second;
  fail("in its second input: {}{}", fault.field.empty() ? "" : fault.field + ": ", fault.reason);
}

// A front end has its own rules for names.
void require_distinct_names(const Schema& fields, const Scope& scope) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(to_lower(field.name)).second && scope.dialect.empty()) {
      fail("two fields would be called {0}; give one another name, as in \"other = {0}\"", field.name);
    }
  }
}

}  // namespace etl::flow
