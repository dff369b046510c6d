#pragma once

#include "loading/disorder.hpp"
#include "loading/mapping.hpp"

namespace etl::data {

// Some rows of the work table, by their place in the input, counted from 1.
struct RowRange {
  std::int64_t first = 1;
  std::int64_t last = 0;
  bool whole = false;

  std::string condition() const {
    return whole ? "1 = 1" : fmt::format("etl_s.etl_row BETWEEN {} AND {}", first, last);
  }
};

// Runs one of a dialect's statements about a work table, if it has that one.
void run_on_work_table(Connection& connection, std::string_view pattern, const std::string& work,
                       const std::string& keys = {}, const std::string& query = {});

// A temporary table that holds the input while SQL compares it with the target.
class WorkTable {
 public:
  // `keeps_records` stores each row's original beside it, for when the database may refuse it later.
  WorkTable(Connection& connection, const LoadPlan& plan, const Table& target, const Mapping& mapping,
            const std::string& given_name, bool keeps_records);

  const std::string& sql() const { return sql_; }
  const Schema& fields() const { return fields_; }
  // Whether joining it to the target needs `with_hash_joins`.
  bool unindexed_target() const { return unindexed_target_; }
  // The clause that undoes its sorting, if any. A new row may refer to one on an earlier line.
  std::string_view input_order() const { return disorder_.worth_sorting() ? " ORDER BY etl_s.etl_row" : ""; }
  RowRange all() const { return {1, rows_, true}; }

  // Adds the work table's own columns to a converted batch. `record` is asked only if records are kept.
  void complete(Batch& batch, const std::function<std::string(std::size_t row)>& record);
  // Once it is filled: leaves one row for each key, and returns how many went. Its name may change.
  std::int64_t settle();
  // How many rows of the range are not deletions.
  std::int64_t count_kept(const RowRange& range);
  std::string record(std::int64_t row);
  void drop();

 private:
  void create(const Table& target);
  void create_as(const std::string& query);
  void sort();
  void run(std::string_view pattern, const std::string& keys, const std::string& query = {});
  void watch_for_repeats(std::uint64_t hash);
  std::int64_t remove_duplicates();

  Connection& connection_;
  const LoadPlan& plan_;
  const Mapping& mapping_;
  bool keeps_records_;
  bool temporary_;
  bool unindexed_target_ = false;
  std::string sql_;
  Schema fields_;
  std::string identity_;  // the columns that make two rows the same
  std::string searched_;  // the columns that it is searched by, if any
  std::vector<std::size_t> hashed_;
  std::int64_t rows_ = 0;
  std::int64_t duplicates_ = 0;
  // Hashes of the keys so far. While they all differ, the database need not be asked for duplicates.
  std::vector<std::uint64_t> seen_;
  bool may_repeat_ = false;
  bool may_sort_ = false;
  Disorder disorder_;
};

}  // namespace etl::data
