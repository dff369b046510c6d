#pragma once

#include <string>
#include <utility>
#include <vector>

#include "warehouse/connection.hpp"

namespace etl::data {

// Columns, quoted, each with the SQL of its value.
using Assignments = std::vector<std::pair<std::string, std::string>>;

// Statements that change a table by the rows of a source, called etl_s, that have the same key. Each returns its count.
class KeyedSql {
 public:
  struct Where {
    std::string own = "1 = 1";   // about the table's row alone
    std::string when = "1 = 1";  // about the source's row, or both
  };

  KeyedSql(Connection& connection, std::string table, std::string source, const Schema& keys);

  std::int64_t update(const Assignments& assignments, const Where& where) const;
  std::int64_t remove(const Where& where) const;
  // Adds the source's rows for which the table has none that meets `own`.
  std::int64_t insert_missing(const Assignments& assignments, const Where& where, std::string_view order = {}) const;
  // Updates or inserts in one pass, by the dialect's own statement. Returns the rows updated.
  std::int64_t upsert(const Schema& columns, const std::string& when) const;
  // Copies the table's matching rows into another table.
  std::int64_t copy_to(const std::string& other, const Assignments& assignments, const Where& where) const;

  // Each column with its value in the source, or in the table.
  Assignments from_source(const Schema& columns) const { return from("etl_s", columns); }
  Assignments from_table(const Schema& columns) const { return from(table_, columns); }
  // A condition: any of these columns differs.
  std::string differs(const Schema& columns) const;
  // A condition on the table: the source lacks its key.
  std::string absent() const;

 private:
  Assignments from(const std::string& owner, const Schema& columns) const;
  std::string set_list(const Assignments& assignments) const;
  std::int64_t run(std::string_view pattern, const std::string& set, const Where& where) const;

  Connection& connection_;
  std::string table_;
  std::string source_;
  const Schema& keys_;
  std::string match_;
};

// INSERT INTO table (columns) SELECT values `rest`.
std::int64_t insert_select(Connection& connection, const std::string& table, const Assignments& assignments,
                           const std::string& rest);

}  // namespace etl::data
