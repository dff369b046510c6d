#pragma once

#include <string>
#include <string_view>

#include "host/step_context.hpp"

namespace etl {
class ObjectReader;
}

namespace etl::data {

// Statements that a user wrote in a step's options.
class UserSql {
 public:
  UserSql() = default;
  // Throws for what would be wrong on every database. `origin` names the text in messages.
  UserSql(std::string text, std::string origin, bool in_transaction = true);
  // An option that is a text or a list of texts.
  static UserSql from_option(const ObjectReader& options, std::string_view key, bool in_transaction = true);
  // The option `key`, or else the attached "file"; exactly one must be given.
  static UserSql from_option_or_file(const StepContext& context, const ObjectReader& options, std::string_view key,
                                     bool in_transaction = true);

  const std::string& text() const { return text_; }
  // Logs each statement's rows and time. Returns the rows inserted, updated and deleted.
  Counts run(StepContext& context) const;

 private:
  std::string text_;
  std::string origin_;
  bool in_transaction_ = true;
};

// What an export or a copy reads: the option "query", the attached "file", or all of the table named by `table_key`.
class UserQuery {
 public:
  UserQuery(const StepContext& context, const ObjectReader& options, std::string_view table_key);
  std::string render(Connection& connection, const Parameters& parameters) const;
  // The same, but a query keeps its ${...}.
  std::string text(Connection& connection, const Parameters& parameters) const {
    return table_.empty() ? sql_.text() : render(connection, parameters);
  }

 private:
  std::string table_;
  UserSql sql_;
};

}  // namespace etl::data
