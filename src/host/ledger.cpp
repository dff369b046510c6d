#include "host/ledger.hpp"

#include <fmt/chrono.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/text.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// Oracle has no empty text.
constexpr std::string_view kNoDelivery = "-";

std::string columns(const Dialect& dialect) {
  return fmt::format(
      "home_id {0}(64) NOT NULL, job {0}(200) NOT NULL, tx_date CHAR(10) NOT NULL, delivery {0}(200) NOT NULL, "
      "step INTEGER NOT NULL, generation {1} NOT NULL, state {0}(10) NOT NULL, attempts INTEGER NOT NULL, "
      "delivered {0}(64), "
      "target {0}(400), fingerprint {0}(64), target_rows {1}, began_empty INTEGER, load_order INTEGER, "
      "counts {0}(2000), finished_utc {0}(19), "
      "PRIMARY KEY (home_id, job, tx_date, delivery, step, generation)",
      dialect.varchar, dialect.big_integer);
}

std::string run_condition(Connection& connection, const std::string& home, const RunName& run) {
  return fmt::format("home_id = {} AND job = {} AND tx_date = '{}'", connection.literal(home),
                     connection.literal(run.job), run.date.iso());
}

}  // namespace

std::string fingerprint(const std::vector<InputFile>& files) {
  std::vector<std::string> hashes;
  for (const InputFile& file : files) {
    if (file.hash.empty()) return {};
    hashes.push_back(file.hash);
  }
  std::ranges::sort(hashes);
  const std::string all = join(hashes, " ");
  const XXH128_hash_t hash = XXH3_128bits(all.data(), all.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Ledger::Ledger(Connection& connection, LedgerKey key, std::string fence, fs::path lease)
    : connection_(connection), key_(std::move(key)), fence_(std::move(fence)), lease_(std::move(lease)) {
  if (key_.delivery.empty()) key_.delivery = kNoDelivery;
}

std::string Ledger::this_run() { return run_condition(connection_, key_.home, {key_.job, key_.date}); }

std::string Ledger::this_step() {
  return fmt::format("{} AND delivery = {} AND step = {} AND generation = {}", this_run(),
                     connection_.literal(key_.delivery), key_.step, key_.generation);
}

std::optional<Attempt> Ledger::open() {
  ensure_table(connection_, "etl_ledger", columns(connection_.dialect()));
  // The step's own SQL may go on to choose another schema.
  if (const std::string_view query = connection_.dialect().ledger_schema; !query.empty()) {
    table_ = connection_.quote(connection_.value(std::string(query)).value()) + ".etl_ledger";
  }
  raise_fence();
  return find();
}

std::optional<Attempt> Ledger::find() {
  const std::vector<Row> rows =
      connection_.rows("SELECT state, counts, delivered FROM " + table_ + " WHERE " + this_step());
  if (rows.empty()) return std::nullopt;
  return Attempt{rows[0][0] == "done", Json::parse(rows[0][1].value_or("{}")).get<Counts>(), rows[0][2].value_or("")};
}

bool Ledger::claim(bool started_before, const std::string& delivered) {
  mark_session();
  if (started_before) {
    return connection_.execute("UPDATE " + table_ + " SET attempts = attempts + 1 WHERE state = 'started' AND " +
                               this_step()) == 1;
  }
  try {
    connection_.execute(fmt::format(
        "INSERT INTO etl_ledger (home_id, job, tx_date, delivery, step, generation, state, attempts, delivered) "
        "VALUES ({}, {}, '{}', {}, {}, {}, 'started', 1, {})",
        connection_.literal(key_.home), connection_.literal(key_.job), key_.date.iso(),
        connection_.literal(key_.delivery), key_.step, key_.generation, connection_.literal(delivered)));
    return true;
  } catch (const RefusedError& error) {
    connection_.rollback();
    if (!find()) fail("cannot write to etl_ledger: {}", error.what());
    return false;
  }
}

void Ledger::record_load(const std::string& table, const LoadRecord& load) {
  const std::int64_t order = connection_.count("SELECT COUNT(*) FROM " + table_ + " WHERE " + this_run());
  connection_.execute(fmt::format(
      "UPDATE {} SET target = {}, fingerprint = {}, target_rows = {}, began_empty = {:d}, load_order = {} WHERE {}",
      table_, connection_.literal(table), connection_.literal(load.fingerprint), load.rows, load.began_empty, order,
      this_step()));
}

void Ledger::finish(const Counts& counts) {
  const std::int64_t changed = connection_.execute(fmt::format(
      "UPDATE {} SET state = 'done', counts = {}, finished_utc = '{:%F %T}' WHERE state = 'started' AND {}", table_,
      connection_.literal(dump_json(Json(counts))), fmt::gmtime(wall_clock() / kSecond), this_step()));
  if (changed != 1) fail("the step's row in etl_ledger is gone: something that it called rolled the transaction back");
  pass_fence();
}

std::vector<LoadRecord> Ledger::loads_into(const std::string& table) {
  std::vector<LoadRecord> loads;
  for (const Row& row : connection_.rows(
           fmt::format("SELECT delivery, generation, fingerprint, target_rows, began_empty, CASE WHEN {} THEN 1 END "
                       "FROM {} WHERE {} AND target = {} ORDER BY generation, load_order",
                       this_step(), table_, this_run(), connection_.literal(table)))) {
    loads.push_back({row[0] == kNoDelivery ? "" : row[0].value(), parse_integer(row[1].value()).value(),
                     row[2].value_or(""), parse_integer(row[3].value()).value(), row[4] == "1", row[5].has_value()});
  }
  return loads;
}

std::int64_t Ledger::deleted_after(std::int64_t generation) {
  std::int64_t deleted = 0;
  for (const Row& row : connection_.rows(fmt::format(
           "SELECT counts FROM {} WHERE {} AND generation > {} AND target IS NULL", table_, this_run(), generation))) {
    const Json counts = Json::parse(row[0].value_or("{}"));
    // Only a flow's writers count what they leave unchanged.
    if (!counts.contains("unchanged")) deleted += counts.value("deleted", std::int64_t{0});
  }
  return deleted;
}

bool Ledger::ran_before() {
  return connection_.count(fmt::format(
             "SELECT COUNT(*) FROM {} WHERE {} AND delivery = {} AND step = {} AND (generation <> {} OR attempts > 1)",
             table_, this_run(), connection_.literal(key_.delivery), key_.step, key_.generation)) > 0;
}

std::int64_t forget_in_ledger(Connection& connection, const std::string& home, const std::vector<RunName>& runs) {
  // An account that only reads has no ledger, and is not given one.
  if (!table_answers(connection, "etl_ledger")) return 0;
  std::int64_t removed = 0;
  connection.begin();
  for (const RunName& run : runs) {
    removed += connection.execute(fmt::format("DELETE FROM etl_ledger WHERE {} AND generation < {}",
                                              run_condition(connection, home, run), run.generation_limit));
  }
  connection.commit();
  return removed;
}

}  // namespace etl::data
