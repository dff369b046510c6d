#pragma once

// For operators that change a table row by row in effect, but in sets where the order cannot matter.

#include "flow_tables/table_key.hpp"

namespace etl::flow {

using RowSpan = std::span<const std::uint32_t>;

// Cuts the rows that have no fault into runs within which no two keys may be equal. With `allows_repeats`, keys of
// the very same text may share a run.
std::vector<RowList> independent_runs(const TableKey& key, const std::vector<Row>& keys, const Faults& faults,
                                      bool allows_repeats);
// Does the work, or else as much of it as the database takes; each row that it refuses gets a fault.
void apply_or_reject(Connection& connection, RowSpan rows, Faults& faults, const std::function<void(RowSpan)>& work);

// Gives the row a fault unless each value that is not NULL fits its column.
void check_values(const Row& values, const Schema& columns, std::size_t row, Faults& faults);
// Adds the rows by the connection's writer.
void insert_rows(Connection& connection, const std::string& table, const Schema& columns,
                 std::span<const Row* const> rows);
// Adds one row, and returns the key that the database gave it. `column` holds that key; empty is the first.
std::int64_t insert_for_key(Connection& connection, const std::string& table, const Schema& columns, const Row& row,
                            const std::string& column = {});
void update_where(Connection& connection, const std::string& table, const Schema& columns, const Row& values,
                  const std::string& condition);
// Throws unless a failed flow could be undone in it.
data::Table changed_table(const Link& link, const std::string& name);

// A temporary table through which many rows are updated in one statement.
class ChangeSet {
 public:
  ChangeSet(Connection& connection, const data::Table& table, Schema keys, Schema values);

  static bool is_possible(const Connection& connection);
  // Each row has the keys, and then the values.
  void update(Connection& connection, std::span<const Row* const> rows) const;
  void drop(Connection& connection) const;

 private:
  std::string table_;
  std::string work_;
  Schema keys_;
  Schema values_;
  Schema all_;
};

}  // namespace etl::flow
