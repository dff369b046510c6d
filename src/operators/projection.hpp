#pragma once

#include "flow/operator.hpp"

namespace etl::flow {

// Several expressions that are worked out together.
class Projection {
 public:
  Projection() = default;
  Projection(const std::vector<Expression>& expressions, const Schema& input, const Scope& scope);
  // Each must have a name, or be just a field.
  Projection(const std::vector<Assignment>& assignments, const Schema& input, const Scope& scope);
  // All the fields.
  explicit Projection(const Schema& input);

  void add(BoundExpression expression, const std::string& name);
  // Brings the two to the same types, pair by pair, so that their keys can be compared.
  friend void align(Projection& left, Projection& right);

  const Schema& fields() const { return fields_; }
  std::size_t size() const { return fields_.size(); }
  void mark(Needs& needs) const;
  // Marks what the used ones need. The others then come out absent, unless they might reject a row.
  void prune(const Needs& used, std::size_t first, Needs& needs);

  Chunk evaluate(const Chunk& chunk, Faults& faults) const;
  // Rejects the faulty rows, and takes them out of the chunk as well.
  Chunk evaluate(Chunk& chunk, Port& port) const;
  // For the rows of a side, which have no error route.
  Chunk evaluate_or_fail(const Chunk& chunk) const;

 private:
  std::vector<BoundExpression> expressions_;
  Schema fields_;
  Needs skipped_;
};

// Throws if two fields have one name.
void require_distinct_names(const Schema& fields, const Scope& scope);

}  // namespace etl::flow
