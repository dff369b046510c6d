#include "site.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "home/settings.hpp"
#include "step/protocol.hpp"

namespace etl::bench {

Cost timed(Launch launch, std::string_view input) {
  const Fd in = memory_file(input);
  const Fd out = memory_file();
  launch.descriptors = {{0, in.get()}, {1, out.get()}, {2, out.get()}, {kStepAnswerFd, out.get()}};
  int status = 0;
  rusage usage{};
  const double taken = seconds_of([&] { ::wait4(spawn(launch), &status, 0, &usage); });
  const std::string said = read_memory_file(out);
  if (status != 0 || said.find(R"("outcome":"failed")") != std::string::npos)
    fail("{} failed: {}", launch.argv[0], said);
  if (std::getenv("ETL_BENCH_VERBOSE") != nullptr) fmt::print("{:.3f} s: {}\n", taken, said);
  return {taken, static_cast<double>(usage.ru_maxrss) / 1024};
}

void compare(const std::string& title, const std::vector<Contender>& contenders) {
  std::vector<std::vector<Cost>> costs(contenders.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
      const std::size_t i = (turn + round) % contenders.size();
      if (contenders[i].once && round > 0) continue;
      contenders[i].prepare(round);
      costs[i].push_back(contenders[i].run(round));
    }
  }
  fmt::print("{}\n", title);
  const std::string expected = contenders.back().result();
  double best_peer = 1e9;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const bool ours = i + 1 == contenders.size();
    if (const std::string got = ours ? expected : contenders[i].result(); got != expected) {
      fail("{} gave {}, but etlauto gave {}", contenders[i].name, got, expected);
    }
    std::ranges::sort(costs[i], {}, &Cost::seconds);
    const double median = costs[i][costs[i].size() / 2].seconds;
    fmt::print("  {:<28} {:6.2f} s ({:.2f} to {:.2f})", contenders[i].name, median, costs[i].front().seconds,
               costs[i].back().seconds);
    if (ours && i > 0) fmt::print("  {:.2f}x", best_peer / median);
    if (ours) fmt::print("  {:.0f} MB", std::ranges::max(costs[i], {}, &Cost::megabytes).megabytes);
    fmt::print("\n");
    best_peer = std::min(best_peer, median);
  }
  std::fflush(stdout);
}

Site::Site(std::string database) : database_(std::move(database)) {
  Home(home()).create_folders();
  Json connections;
  if (is("sqlite")) {
    for (const char* name : {"peer", "second"})
      connections[name]["odbc"] = "Driver=SQLite3;Database=" + (home() / name).native();
    connections["generic"]["odbc"] = "Driver=SQLite3;Database=" + Home(home()).warehouse_file().native();
  } else {
    using Options = std::vector<std::string>;
    server_.emplace(database_, is("mariadb")
                                   ? Options{"--innodb-buffer-pool-size=2G", "--innodb-log-file-size=2G"}
                                   : Options{"--shared_buffers=2GB", "--max_wal_size=16GB", "--autovacuum=off"});
    const ConnectionSettings settings = server_->settings();
    for (const char* name : {kDefaultConnection, "generic", "peer", "second"}) {
      connections[name]["odbc"] = settings.odbc;
      connections[name]["user"] = settings.user;
      connections[name]["password_file"] = settings.password_file.native();
    }
    connections["second"]["lock_timeout"] = "1h";  // any difference makes it a session of its own
  }
  connections["generic"]["path"] = "generic";
  Json settings;
  settings["connections"] = connections;
  write_file(Home(home()).settings_file(), dump_json(settings));
}

std::string Site::pick(const std::string& sqlite, const std::string& postgresql, const std::string& mariadb) const {
  return is("sqlite") ? sqlite : is("postgresql") ? postgresql : mariadb;
}

fs::path Site::sample(const Shape& shape, const std::string& encoding, std::int64_t rows) const {
  fs::path path = home() / fmt::format("{}-{}.{}", split_words(shape.name)[0], rows, encoding);
  if (!fs::exists(path)) write_sample(shape, path, encoding, rows);
  return path;
}

std::unique_ptr<data::Connection> Site::connect(const std::string& connection) const {
  return data::connect(Settings::load(Home(home())).connection(connection));
}

void Site::reset(const std::string& connection, const std::string& table,
                 const std::vector<std::string>& statements) const {
  if (is("sqlite") && connection == "peer") {
    // Made by sqlite3 itself, so that it has that program's defaults.
    fs::remove(home() / "peer");
    client(join(statements, ";\n") + ";");
    return;
  }
  if (is("sqlite")) fs::remove(connection == "second" ? home() / connection : Home(home()).warehouse_file());
  const auto session = connect(connection);
  session->execute("DROP TABLE IF EXISTS " + table);
  for (const std::string& statement : statements) session->execute(statement);
  if (is("postgresql")) session->execute("CHECKPOINT");
}

std::string Site::checksum(const std::string& connection, const Shape& shape, const std::string& table) const {
  const std::vector<data::Row> rows =
      connect(connection)->rows(fmt::format("SELECT COUNT(*), {} FROM {}", shape.checksum, table));
  std::string text;
  for (const data::Value& value : rows.at(0)) text += value.value_or("NULL") + " ";
  return text;
}

Cost Site::etlctl(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {install_prefix() / "bin/etlctl", "--home", home()});
  return timed({.argv = arguments});
}

Cost Site::step(const std::string& plugin, const std::string& options) const {
  const StepRequest request{.step = {plugin, Json::parse(options)},
                            .home = home(),
                            .connection = kDefaultConnection,
                            .key = {"bench", "BENCH." + to_upper(plugin), Date::parse("2024-06-01")}};
  return timed({.argv = {etlstep_program(), "run"}}, dump_json(request));
}

Cost Site::client(const std::string& script) const {
  if (is("sqlite")) return timed({.argv = {"sqlite3", "-bail", home() / "peer"}}, script + "\n");
  const std::string port = std::to_string(server_->port());
  if (is("postgresql")) {
    return timed({.argv = {"psql", "-X", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1", "-p", port, "-U", "etl", "etl"},
                  .environment = {{"PGPASSWORD", test::Server::kPassword}}},
                 script + "\n");
  }
  return timed(
      {.argv = {"mariadb", "--no-defaults", "--local-infile", "-h", "127.0.0.1", "-P", port, "-u", "etl", "etl"},
       .environment = {{"MYSQL_PWD", test::Server::kPassword}}},
      script + "\n");
}

std::string Site::import(const Shape& shape, const fs::path& file, const std::string& table) const {
  return pick(
      fmt::format(".import {} {}\n", file.native(), table),
      fmt::format("\\copy {} FROM '{}' (DELIMITER '|', NULL '', ENCODING 'GBK')\n", table, file.native()),
      fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE {} CHARACTER SET gbk FIELDS TERMINATED BY '|' ({}) SET {};\n",
                  file.native(), table, shape.each("@{0}"), shape.each("{0} = NULLIF(@{0}, '')")));
}

}  // namespace etl::bench
