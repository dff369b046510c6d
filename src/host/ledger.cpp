#include "host/ledger.hpp"

#include <fmt/chrono.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <ctime>

#include "base/text.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// Oracle has no empty text.
constexpr std::string_view kNoDelivery = "-";
constexpr std::size_t kLongestTarget = 400;
constexpr std::string_view kAnyTable = " *";

// In lower case, without their quotes and dots.
std::vector<std::string> names_in_sql(std::string_view sql) {
  std::string text = to_lower(sql);
  std::ranges::replace_if(text, [](unsigned char c) { return c < 128 && c != '_' && std::isalnum(c) == 0; }, ' ');
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

bool lists_word(std::string_view list, std::string_view word) {
  return std::ranges::count(split_words(list), word) > 0;
}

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
    // Until a load puts its own there, the fingerprint is when the step began.
    connection_.execute(fmt::format(
        "INSERT INTO etl_ledger (home_id, job, tx_date, delivery, step, generation, state, attempts, delivered, "
        "fingerprint) VALUES ({}, {}, '{}', {}, {}, {}, 'started', 1, {}, '{}')",
        connection_.literal(key_.home), connection_.literal(key_.job), key_.date.iso(),
        connection_.literal(key_.delivery), key_.step, key_.generation, connection_.literal(delivered), wall_clock()));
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

// A step that loads nothing has no other use for `target`.
void Ledger::record_delete(std::string_view statement) {
  for (const std::string& word : names_in_sql(statement)) {
    if (word == "where" && !to_lower(statement.substr(0, 4)).starts_with("with")) break;
    if (!lists_word(deleted_from_, word) && deleted_from_ != kAnyTable) deleted_from_ += " " + word;
  }
  if (deleted_from_.size() > kLongestTarget) deleted_from_ = kAnyTable;
  connection_.execute(fmt::format("UPDATE {} SET target = {} WHERE {} AND target_rows IS NULL", table_,
                                  connection_.literal(deleted_from_), this_step()));
}

bool Ledger::deleted_after(std::int64_t generation, std::string_view table) {
  const std::vector<std::string> parts = names_in_sql(table);
  return std::ranges::any_of(
      connection_.rows(fmt::format("SELECT target FROM {} WHERE {} AND generation > {} AND target_rows IS NULL", table_,
                                   this_run(), generation)),
      [&](const Row& row) {
        return row[0] && (parts.empty() || row[0] == kAnyTable || lists_word(*row[0], parts.back()));
      });
}

std::vector<std::pair<Instant, Instant>> Ledger::earlier_spells() {
  std::vector<std::pair<Instant, Instant>> spells;
  for (const Row& row : connection_.rows(
           fmt::format("SELECT fingerprint, finished_utc FROM {} WHERE {} AND delivery = {} AND step = {} AND "
                       "(generation <> {} OR attempts > 1)",
                       table_, this_run(), connection_.literal(key_.delivery), key_.step, key_.generation))) {
    std::tm ended{};
    const bool has_end = row[1] && ::strptime(row[1]->c_str(), "%F %T", &ended) != nullptr;
    spells.emplace_back(parse_integer(row[0].value_or("")).value_or(0),
                        has_end ? ::timegm(&ended) * kSecond : wall_clock());
  }
  return spells;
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
