#pragma once

#include "data/support/server.hpp"
#include "data/support/step_rig.hpp"

namespace etl::test {

struct Target {
  std::string name;
  std::string database;  // sqlite, postgresql or mariadb
  std::string settings;  // JSON, added to the connection
};

inline void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

// Runs on every database and path, each time in a new, empty database or schema.
class Conformance : public StepRig, public ::testing::WithParamInterface<Target> {
 protected:
  void SetUp() override;

  bool on(std::string_view database) const { return GetParam().database == database; }
  // With no dialect of its own, as for a database that etlauto does not know.
  bool standard() const { return GetParam().name.ends_with("standard"); }
  std::string pick(const std::string& sqlite, const std::string& postgresql, const std::string& mariadb) const {
    return on("sqlite") ? sqlite : on("postgresql") ? postgresql : mariadb;
  }
  Server& server() const;
  // The settings of another new database on the same server.
  Json new_database();

  Lines all() { return rows("SELECT * FROM t ORDER BY 1, 2"); }
  // A statement that runs for minutes, and whether a session is now running it.
  std::string slow_statement() const;
  bool slow_statement_runs();
};

}  // namespace etl::test
