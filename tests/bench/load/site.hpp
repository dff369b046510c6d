#pragma once

#include <optional>

#include "base/process.hpp"
#include "data/support/server.hpp"
#include "samples.hpp"
#include "support/timing.hpp"
#include "warehouse/connection.hpp"

namespace etl::bench {

struct Cost {
  double seconds = 0;
  double megabytes = 0;  // the process's peak
};

// Runs the program, which must succeed.
Cost timed(Launch launch, std::string_view input = {});

// One way of doing the job that is measured. Only `run` is timed.
struct Contender {
  std::string name;
  std::function<void(int round)> prepare;
  std::function<Cost(int round)> run;
  std::function<std::string()> result;  // must be the same for all
  bool once = false;                    // too slow to be worth repeating
};

// Runs them in turn, several rounds, and prints medians. The last is ours; its ratio is to the fastest of the others.
void compare(const std::string& title, const std::vector<Contender>& contenders);
inline constexpr int kRounds = 3;

// A home, and a database with its defaults for durability.
class Site {
 public:
  explicit Site(std::string database);

  bool is(std::string_view database) const { return database_ == database; }
  std::string pick(const std::string& sqlite, const std::string& postgresql, const std::string& mariadb) const;
  const fs::path& home() const { return folder_.path(); }
  fs::path sample(const Shape& shape, const std::string& encoding, std::int64_t rows) const;

  // The connections are "warehouse", "generic", "peer" and "second". For SQLite the peer has a file of its own.
  std::unique_ptr<data::Connection> connect(const std::string& connection = kDefaultConnection) const;
  // Drops the table, runs the statements that make it, and waits for the server to settle.
  void reset(const std::string& connection, const std::string& table, const std::vector<std::string>& statements) const;
  std::string checksum(const std::string& connection, const Shape& shape, const std::string& table) const;

  Cost etlctl(std::vector<std::string> arguments) const;
  Cost step(const std::string& plugin, const std::string& options) const;
  // A script in the database's own client, and the command with which that client loads a file.
  Cost client(const std::string& script) const;
  std::string import(const Shape& shape, const fs::path& file, const std::string& table) const;
  // sqlite3 cannot read GBK, so it is given the same records in UTF-8.
  std::string peer_encoding() const { return is("sqlite") ? "utf-8" : "gbk"; }

 private:
  std::string database_;
  test::TempFolder folder_;
  std::optional<test::Server> server_;
};

void measure_load(const Site& site, std::int64_t rows);
void measure_shapes(const Site& site, std::int64_t rows);
void measure_indexed(const Site& site, std::int64_t rows);
void measure_generic(const Site& site, std::int64_t rows);
void measure_upsert(const Site& site, std::int64_t rows);
void measure_history(const Site& site, std::int64_t rows);
void measure_memory(const Site& site, std::int64_t rows);

}  // namespace etl::bench
