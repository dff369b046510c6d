#pragma once

#include "host/step_context.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {

// Teradata's transactions: a request is all or nothing, BT and ET nest, and a failure undoes all back to the first BT.
// In a step, work stays inside the step's own transaction until the script first commits a change, so a script that
// fails before that has merely failed.
class Transactions {
 public:
  Transactions(Connection& connection, StepContext* step) : connection_(connection), step_(step) {}

  // For a statement that controls transactions.
  void control(const Statement& statement);
  void before(const Statement& statement, bool alone_in_request);
  // From here on the step has had an effect, whatever is rolled back.
  void before_side_effect();
  void note_change() { changed_ = true; }
  void end_request();
  void roll_back();
  bool has_begun() const { return depth_ > 0; }

 private:
  bool in_step_transaction() const { return step_ != nullptr && !step_->left_transaction; }
  void savepoint(std::string_view pattern);
  void commit();

  Connection& connection_;
  StepContext* step_;
  int depth_ = 0;
  bool open_ = false;
  bool changed_ = false;
};

}  // namespace etl::data
