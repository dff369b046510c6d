//   etllineage background HOME   derives the pending facts at the lowest priority, for the master that started it
//   etllineage now HOME          the same for someone who waits; gives up after a while
//   etllineage alone HOME        as `now`, and runs a master for its requests if none is up
//   etllineage workbook          turns the document on standard input into a spreadsheet

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/json.hpp"
#include "derive/facts.hpp"
#include "home/owner.hpp"
#include "ipc/master_client.hpp"
#include "store/schema.hpp"

namespace etl::lineage {
namespace {

// The master takes each batch in one turn.
constexpr std::size_t kBatchBytes = 200'000;
constexpr int kBatchSteps = 50;

// A connection to SQLite must not cross a fork, so the child opens its own.
Remembered remembered_in(const Home& home) {
  return [&home](const std::string& object) {
    std::vector<Attribute> columns;
    const auto store = open_store_for_reading(home.store_file());
    for (Query row =
             store->query("SELECT c.name FROM lineage_columns c JOIN lineage_objects o ON o.id = object_id WHERE "
                          "o.name = ? AND position IS NOT NULL ORDER BY position",
                          object);
         row.next();) {
      columns.push_back({row.text(0)});
    }
    return columns;
  };
}

std::vector<std::pair<std::int64_t, std::string>> oldest_pending(const Home& home) {
  std::vector<std::pair<std::int64_t, std::string>> pending;
  std::size_t bytes = 0;
  const auto store = open_store_for_reading(home.store_file());
  for (Query row = store->query("SELECT id, facts FROM lineage_pending ORDER BY id LIMIT ?", kBatchSteps);
       bytes < kBatchBytes && row.next();)
    bytes += pending.emplace_back(row.integer(0), row.text(1)).second.size();
  return pending;
}

// Two at once would only repeat work: the master takes each result once, and in order.
void derive_pending(const Home& home, std::string_view mode) {
  const bool background = mode == "background";
  act_as_owner(home);
  Fd lock;
  if (background) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::setpriority(PRIO_PROCESS, 0, 19);
    lock = open_file(home.lock() / "etllineage.lock", O_RDWR | O_CREAT);
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return;
  }
  for (const Millis give_up = steady_clock() + 5 * kSecond; background || steady_clock() < give_up;) {
    Json results = Json::array();
    for (const auto& [id, facts] : oldest_pending(home))
      results.push_back({{"id", id}, {"mapping", derive_in_isolation(facts, remembered_in(home))}});
    if (results.empty()) return;
    const Json arguments{{"results", std::move(results)}};
    mode == "alone" ? ask_master(home, "lineage.record", arguments, true)
                    : MasterClient(home).call("lineage.record", arguments);
  }
}

}  // namespace

int run_etllineage(int argc, char** argv) try {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "workbook") {
    write_all(STDOUT_FILENO, make_workbook(Json::parse(read_all(STDIN_FILENO, "the document"))), "the spreadsheet");
  } else if (argc == 3) {
    derive_pending(Home(argv[2]), mode);
  } else {
    std::fputs("etllineage derives lineage for etlauto's daemons; to see it, use: etlctl lineage\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "etllineage: %s\n", error.what());
  return 1;
}

}  // namespace etl::lineage
