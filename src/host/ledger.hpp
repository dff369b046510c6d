#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "step/protocol.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

using Counts = std::map<std::string, std::int64_t>;

// What is known of an earlier attempt at a step.
struct Attempt {
  bool done = false;  // otherwise it started, and some of its work may have taken effect
  Counts counts;
  std::string delivered;  // the fingerprint of its delivery
};

// Of the content alone: the same files under other names, or in another order, hold the same rows. Empty if unknown.
std::string fingerprint(const std::vector<InputFile>& files);

// What a load did to a table, so that a rerun can tell what to take out.
struct LoadRecord {
  std::string delivery;
  std::int64_t generation = 0;
  std::string fingerprint;   // of the files
  std::int64_t rows = 0;     // that this step's input has in the table
  bool began_empty = false;  // the table had no rows before
  bool own = false;          // it is the asking step's own record
};

// A step's row in the table etl_ledger. It is inserted as started at the beginning of the step's transaction and
// marked done at the end. So its key holds off a second attempt, and a commit on the way leaves it showing as started.
class Ledger {
 public:
  // `fence` and `lease` are those of the StepRequest.
  Ledger(Connection& connection, LedgerKey key, std::string fence = {}, fs::path lease = {});

  // Outside a transaction; creates the table if need be, and shuts earlier attempts out.
  std::optional<Attempt> open();
  std::optional<Attempt> find();
  // False if another attempt got there first, after which the transaction must be rolled back.
  bool claim(bool started_before, const std::string& delivered);
  void record_load(const std::string& table, const LoadRecord& load);
  void finish(const Counts& counts);
  // The last thing before a commit. Throws if a later attempt has taken over, and keeps one from doing so meanwhile.
  void pass_fence();

  // All that this job loaded into the table for this date, by generation and then in the order they ran.
  std::vector<LoadRecord> loads_into(const std::string& table);
  // Notes what a DELETE of this step, which has removed rows, was aimed at.
  void record_delete(std::string_view statement);
  // Whether this date's SQL steps have deleted from the table, or with none from any, in a generation after this one.
  bool deleted_after(std::int64_t generation, std::string_view table = {});
  // When earlier generations and attempts that committed any of this step were at work. With no known end it is now.
  std::vector<std::pair<Instant, Instant>> earlier_spells();

 private:
  std::string this_run();
  std::string this_step();
  std::string this_fence();
  void raise_fence();
  void mark_session();
  void require_lease() const;

  Connection& connection_;
  LedgerKey key_;
  std::string fence_;
  fs::path lease_;
  std::string table_ = "etl_ledger";
  std::string deleted_from_;
};

struct RunName {
  std::string job;
  Date date;
  std::int64_t generation_limit = INT64_MAX;  // cleaning leaves this generation and later ones
};
// Returns how many rows were removed.
std::int64_t forget_in_ledger(Connection& connection, const std::string& home, const std::vector<RunName>& runs);

}  // namespace etl::data
