#pragma once

#include "bteq/report.hpp"
#include "bteq/teradata_ways.hpp"
#include "bteq/transactions.hpp"
#include "bteq/transcript.hpp"
#include "teradata_script/bteq_script.hpp"

namespace etl::data {

// Where the rows of queries go: the transcript, or the file of an .EXPORT.
class Results {
 public:
  explicit Results(Transcript& transcript) : out_(transcript) {}

  // Adds to the file, as BTEQ does. An empty name goes back to the transcript.
  void send_to(const std::string& name, std::optional<std::int64_t> limit);
  void close_file();
  bool go_to_file() const { return static_cast<bool>(file_); }
  void apply_setting(const BteqCommand& command);
  // Returns how many rows the query has, shown or not.
  std::int64_t show(Cursor& cursor);

 private:
  Transcript& out_;
  ReportStyle style_;
  std::optional<std::int64_t> row_limit_;
  std::optional<std::int64_t> file_limit_;
  fs::path path_;
  Fd file_;
};

// Runs the requests of one session.
class Requests {
 public:
  Requests(Connection& connection, StepContext* step, Transcript& transcript, Results& results, Counts& counts)
      : connection_(connection),
        step_(step),
        out_(transcript),
        results_(results),
        counts_(counts),
        transactions_(connection, step) {}

  // `activity` gets the rows that the last statement gave or changed.
  std::optional<Failure> run(const std::vector<Statement>& statements, std::int64_t& activity);
  // Returns whether there was one.
  bool abandon_transaction();
  // Before something that no rollback can undo.
  void before_side_effect() { transactions_.before_side_effect(); }

 private:
  std::int64_t execute(const Statement& statement, bool alone);
  void keep_counts();

  Connection& connection_;
  StepContext* step_;
  Transcript& out_;
  Results& results_;
  Counts& counts_;
  Counts uncommitted_;
  Transactions transactions_;
};

}  // namespace etl::data
