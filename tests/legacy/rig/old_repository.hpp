#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "data/support/server.hpp"
#include "rig/live_site.hpp"

namespace etl::test {

// A repository in ETL Automation 2.6's schema, on SQLite or on a PostgreSQL or MariaDB server of its own.
class OldRepository {
 public:
  explicit OldRepository(const std::string& kind = "sqlite");

  // Adds a row, with the values of the first columns. Rows are written together by `execute`.
  template <typename... Values>
  void add(const std::string& table, const Values&... values) {
    add_row(table, {fmt::to_string(values)...});
  }
  // Statements between semicolons, after the rows added so far.
  void execute(const std::string& script);

  const std::string& odbc() const { return odbc_; }
  fs::path file() const { return folder_.path() / "repository.db"; }
  // The arguments of an import into the folder "jobs" beside the site's home. It gives the site the password.
  std::vector<std::string> import_into(LiveSite& site) const;

 private:
  void add_row(const std::string& table, const std::vector<std::string>& values);

  bool in_schema_;
  TempFolder folder_;
  std::optional<Server> server_;
  ConnectionSettings settings_;
  std::string odbc_;
  std::map<std::string, std::vector<std::string>> rows_;
};

// What the sqlite3 shell prints for a query on the site's store, with no last newline.
std::string query_store(const fs::path& store, const std::string& sql);

// Settings with a zone in which it is now about noon, so that no test meets a midnight or a closed window.
std::string noon_settings();
Date today_at_noon();

}  // namespace etl::test
