#pragma once

// What the translators of this folder share.

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "expression/regex.hpp"
#include "kettle/rows.hpp"

namespace etl::kettle {

using flow::OperatorPtr;
using flow::quote_text;
using Texts = std::vector<std::string>;

// A pattern in Java's notation. Throws for one that is malformed, or that would mean something else here.
std::string from_java_regex(std::string_view pattern);
// Records an obstacle unless the pattern is good, or has a variable that a check cannot know.
void check_regex(const Step& step, const std::string& pattern);

// The text of a field, as an expression.
inline std::string text_at(const Rows& rows, std::string_view name) {
  return converted(rows.at(name), ValueType::String);
}
// The positions of these fields, or of all if none is named.
std::vector<std::size_t> positions_of(const Rows& rows, const Texts& names);
// The name, with a number if a field has it already.
std::string free_name(const Rows& rows, const std::string& name);
// The field as it sorts and compares.
std::string sort_key(const Rows& rows, std::size_t position);
// Appends the rows' numbers, from 1, and returns the field's position. It needs no name if it is dropped again.
std::size_t add_row_number(const Rows& rows, const std::string& name);
// A constant for an existing field, read by its style or else by `mask`.
std::string constant_for(Field field, std::string_view text, const std::string& mask = {});
// The key by which a value compares with the field `left`.
std::string key_beside(const Field& left, const Field& right, const std::string& value);
// The type in which Kettle compares two values: the left one's, but a Number is not rounded to meet an Integer.
ValueType compared_type(ValueType left, ValueType right);

// Records an obstacle if no hop leads from `source` to the step.
void require_source(const Step& step, const std::string& source, std::string_view role);
OperatorPtr native_operator(const Rows& rows, const Json& native_step);
// The same, to which just one of the step's sides is shown.
OperatorPtr on_side(const Rows& rows, std::size_t side, const Json& native_step);

// Stands between an operator and its port, to change what passes.
class Wrapper : public flow::Operator, private flow::Port {
 public:
  explicit Wrapper(OperatorPtr inner) : inner_(std::move(inner)) {}

  Schema bind(flow::Binding& binding) override { return inner_->bind(binding); }
  void open(flow::Port& port) override { inner_->open(through(port)); }
  void start(flow::Port& port) override { inner_->start(through(port)); }
  void push(const Chunk& chunk, flow::Port& port) override { inner_->push(chunk, through(port)); }
  void finish(flow::Port& port) override { inner_->finish(through(port)); }

 protected:
  flow::Port& outer() const { return *outer_; }

 private:
  flow::Port& through(flow::Port& port) {
    outer_ = &port;
    return *this;
  }
  void emit(const Chunk& chunk, std::size_t output) override { outer_->emit(chunk, output); }
  void reject(const Chunk& rows, const flow::Faults& faults) override { outer_->reject(rows, faults); }
  const flow::ChunkStore& side(std::size_t index) override { return outer_->side(index); }
  void count(std::string_view name, std::int64_t amount) override { outer_->count(name, amount); }
  std::size_t memory() const override { return outer_->memory(); }

  OperatorPtr inner_;
  flow::Port* outer_ = nullptr;
};

// Tells where a new run of rows with equal keys begins.
class GroupWatcher {
 public:
  GroupWatcher() = default;
  GroupWatcher(const flow::Binding& binding, const Texts& keys);

  // For each row, whether it is the first of its group.
  std::vector<bool> starts(const Chunk& chunk);

 private:
  std::vector<flow::BoundExpression> keys_;
  Chunk last_;
};

}  // namespace etl::kettle
