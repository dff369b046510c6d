// Measures flows on tables against etlctl load and SQL written by hand.

#include "base/json.hpp"
#include "bench/load/site.hpp"

namespace {

using namespace etl;
using namespace etl::bench;

class TableFlows {
 public:
  TableFlows(const std::string& database, std::int64_t rows)
      : site_(database), rows_(rows), file_(site_.sample(shape_, site_.peer_encoding(), rows)) {}

  void file_to_table() const {
    const auto empty = [this](const std::string& table) {
      return [=, this](int) { recreate(kDefaultConnection, table, shape_.table(table)); };
    };
    compare(
        fmt::format("file to table: {} rows", rows_),
        {{"etlctl load", empty("loaded"),
          [&](int) { return site_.etlctl({"load", file_, "--encoding", site_.peer_encoding(), "--table", "loaded"}); },
          sum("loaded")},
         {"write_table", empty("flowed"), [&](int) { return flow({reading(file_), {{"write_table", "flowed"}}}); },
          sum("flowed")}});
  }

  // Both start from the file, and end with its rows and a cell's zone in a table.
  void lookup() const {
    constexpr int kCells = 65'536;
    std::string cells;
    for (int cell = 0; cell < kCells; ++cell) cells += fmt::format("{}|{}\n", cell, cell % 97);
    write_file(site_.home() / "cells.dat", cells);
    for (const char* connection : {"peer", "warehouse"}) {
      recreate(connection, "cell", "CREATE TABLE cell (cell_id INTEGER PRIMARY KEY, zone INTEGER)");
      site_.etlctl({"load", site_.home() / "cells.dat", "--table", "cell", "--connection", connection});
    }
    const auto empty = [this](const std::string& connection, const std::string& table) {
      return [=, this](int) { recreate(connection, table, shape_.table(table, ", zone INTEGER")); };
    };
    const auto zones = [this](const std::string& connection, const std::string& table) {
      return [=, this] {
        return sum(table, connection)() +
               site_.connect(connection)->value("SELECT SUM(zone) FROM " + table).value_or("");
      };
    };
    const Json look_up{{"lookup_table", "cell"}, {"key", "cell_id"}, {"take", "zone"}};
    compare(fmt::format("lookup: {} rows in {} cells", rows_, kCells),
            {{"staging and a join", empty("peer", "joined"),
              [&](int) {
                return by_hand(file_, "joined",
                               "INSERT INTO joined SELECT s.*, zone FROM s LEFT JOIN cell USING (cell_id);");
              },
              zones("peer", "joined")},
             {"lookup_table", empty(kDefaultConnection, "looked"),
              [&](int) { return flow({reading(file_), look_up, {{"write_table", "looked"}}}); },
              zones(kDefaultConnection, "looked")}});
  }

  void upsert() const {
    const fs::path changes = site_.home() / "changes.dat";
    const auto prepare = [&](int round) {
      write_sample(shape_, changes, site_.peer_encoding(), rows_ / 10, round + 2,
                   [&](std::int64_t line) { return changed_record(line, rows_, round); });
    };
    for (const auto& [connection, table] :
         {std::pair{"peer", "u"}, {"warehouse", "written"}, {"warehouse", "changed"}}) {
      recreate(connection, table, shape_.table(table, ", PRIMARY KEY (cdr_id)"));
      site_.etlctl({"load", file_, "--encoding", site_.peer_encoding(), "--table", table, "--connection", connection,
                    "--mode", "replace"});
      site_.connect(connection)->execute(site_.pick("ANALYZE ", "ANALYZE ", "ANALYZE TABLE ") + table);
    }
    const std::string sql =
        "INSERT INTO u SELECT * FROM s WHERE TRUE " +
        (site_.is("mariadb") ? "ON DUPLICATE KEY UPDATE " + shape_.each("u.{0} = s.{0}", ", ", 1)
                             : "ON CONFLICT (cdr_id) DO UPDATE SET " + shape_.each("{0} = excluded.{0}", ", ", 1));
    const Json write{{"write_table", "written"}, {"mode", "upsert"}, {"key", "cdr_id"}};
    const Json change{{"change_table", "changed"},
                      {"key", "cdr_id"},
                      {"set", Json::parse("[" + shape_.each("\"{0}\"", ", ", 1) + "]")}};
    compare(
        fmt::format("upsert: {} changes into {} rows", rows_ / 10, rows_),
        {{"staging, native upsert", prepare, [&](int) { return by_hand(changes, "u", sql + ";"); }, sum("u", "peer")},
         {"write_table", prepare, [&](int) { return flow({reading(changes), write}); }, sum("written")},
         {"change_table", prepare, [&](int) { return flow({reading(changes), change}); }, sum("changed")}});
  }

 private:
  void recreate(const std::string& connection, const std::string& table, const std::string& definition) const {
    const auto session = site_.connect(connection);
    session->execute("DROP TABLE IF EXISTS " + table);
    session->execute(definition);
    if (site_.is("postgresql")) session->execute("CHECKPOINT");
  }

  Json reading(const fs::path& file) const {
    return {{"read", file.native()}, {"fields", shape_.columns}, {"encoding", site_.peer_encoding()}};
  }

  std::function<std::string()> sum(const std::string& table, const std::string& connection = kDefaultConnection) const {
    return [=, this] { return site_.checksum(connection, shape_, table); };
  }

  Cost flow(const std::vector<Json>& steps) const {
    write_file(site_.home() / "flow.json", dump_json({{"steps", steps}}));
    return site_.etlctl({"flow", "run", site_.home() / "flow.json"});
  }

  // The database's own client loads the file into a temporary table, s, and then runs the SQL.
  Cost by_hand(const fs::path& file, const std::string& like, const std::string& sql) const {
    return site_.client(fmt::format("BEGIN;\nCREATE TEMPORARY TABLE s AS SELECT {} FROM {} WHERE 1 = 0;\n{}{}\nCOMMIT;",
                                    shape_.each("{0}"), like, site_.import(shape_, file, "s"), sql));
  }

  Shape shape_ = call_records();
  Site site_;
  std::int64_t rows_;
  fs::path file_;
};

}  // namespace

int main(int argc, char** argv) {
  return run_main(argc, argv, "flow_tables_bench sqlite|postgresql|mariadb [ROWS]", [](const Words& words) {
    const TableFlows flows(words.at(0), words.size() > 1 ? std::stoll(words[1]) : 1'000'000);
    flows.file_to_table();
    flows.lookup();
    flows.upsert();
  });
}
