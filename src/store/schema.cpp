#include "store/schema.hpp"

#include <array>

#include "base/error.hpp"

namespace etl {
namespace {

constexpr std::int64_t kApplicationId = 0x45544C41;  // "ETLA"

// Times are milliseconds since 1970 UTC, dates YYYY-MM-DD, and paths relative to the home.
constexpr const char* kFormat1 = R"sql(
CREATE TABLE home (id TEXT NOT NULL);
INSERT INTO home VALUES (lower(hex(randomblob(8))));

CREATE TABLE versions (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, author TEXT NOT NULL, note TEXT NOT NULL);
CREATE TABLE definitions (
  kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL,
  retired INTEGER,  -- the version that changed or removed it
  body TEXT NOT NULL);
CREATE UNIQUE INDEX definitions_current ON definitions (kind, name) WHERE retired IS NULL;

-- The sets of dates are bitmaps, and are never cleaned.
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, system TEXT NOT NULL,
  done BLOB, skipped BLOB, revivable BLOB, stale BLOB, displaced BLOB,
  first TEXT, holds TEXT, complete_through TEXT, fired_through TEXT, late_through TEXT, deadline_through TEXT,
  warned_through TEXT, hold_reason TEXT, typical_duration INTEGER, link_starts TEXT);

CREATE TABLE runs (
  job_id INTEGER NOT NULL, date TEXT NOT NULL, status TEXT NOT NULL, attempt INTEGER NOT NULL,
  generation INTEGER NOT NULL, origin TEXT NOT NULL, message TEXT NOT NULL, updated INTEGER NOT NULL,
  progress TEXT NOT NULL,  -- JSON: what resuming and rerunning need
  PRIMARY KEY (job_id, date)) WITHOUT ROWID;
CREATE INDEX runs_by_date ON runs (date);
CREATE INDEX runs_unfinished ON runs (job_id) WHERE status IN ('waiting', 'running', 'failed');

CREATE TABLE attempts (
  id INTEGER PRIMARY KEY, job_id INTEGER NOT NULL, date TEXT NOT NULL, number INTEGER NOT NULL,
  generation INTEGER NOT NULL, delivery_id INTEGER, version INTEGER NOT NULL, log TEXT NOT NULL,
  started INTEGER NOT NULL, ended INTEGER, outcome TEXT, message TEXT,
  steps TEXT,  -- JSON: outcome, time and row counts of each
  kill_reason TEXT);
CREATE INDEX attempts_by_run ON attempts (job_id, date, number);

-- Runs whose history is cleaned, and whose ledger rows are still to be removed.
CREATE TABLE cleaned_runs (job_id INTEGER NOT NULL, date TEXT NOT NULL, PRIMARY KEY (job_id, date)) WITHOUT ROWID;

CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, date TEXT, job_id INTEGER, system TEXT NOT NULL,
  part INTEGER NOT NULL, control TEXT NOT NULL, listing TEXT NOT NULL, received INTEGER NOT NULL,
  set_aside TEXT,  -- the area; NULL while it is accepted
  reason TEXT NOT NULL, area TEXT NOT NULL, folder TEXT NOT NULL, note TEXT NOT NULL, cleaned INTEGER NOT NULL);
CREATE INDEX deliveries_by_source ON deliveries (source, date);
CREATE INDEX deliveries_by_run ON deliveries (job_id, date);
CREATE INDEX deliveries_by_folder ON deliveries (folder) WHERE NOT cleaned;
CREATE INDEX deliveries_set_aside ON deliveries (id) WHERE set_aside IS NOT NULL;
-- Position 0 is the control file.
CREATE TABLE files (
  delivery_id INTEGER NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL, bytes INTEGER NOT NULL,
  records INTEGER NOT NULL, counted INTEGER NOT NULL, hash TEXT NOT NULL, modified INTEGER NOT NULL,
  PRIMARY KEY (delivery_id, position)) WITHOUT ROWID;
CREATE INDEX files_by_hash ON files (hash, name) WHERE position > 0 AND bytes > 0;

-- Changes to the folders that are decided but not known to be on disk.
CREATE TABLE moves (delivery_id INTEGER PRIMARY KEY, sequence INTEGER NOT NULL, steps TEXT NOT NULL, problem TEXT);

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, kind TEXT NOT NULL, severity TEXT NOT NULL,
  job_id INTEGER, date TEXT, message TEXT NOT NULL, acknowledged INTEGER, acknowledged_by TEXT);
CREATE INDEX events_by_run ON events (job_id, date);
CREATE INDEX events_open ON events (id) WHERE severity != 'info' AND acknowledged IS NULL;
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, at INTEGER NOT NULL, actor TEXT NOT NULL, command TEXT NOT NULL, arguments TEXT NOT NULL,
  via TEXT NOT NULL DEFAULT 'local',
  system TEXT NOT NULL DEFAULT '');  -- empty unless it names just one

-- Tokens and the console's users. No secret is stored, only its hash.
CREATE TABLE accounts (
  kind TEXT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL,
  systems TEXT NOT NULL,  -- JSON: a list, empty for all
  hash TEXT NOT NULL, created INTEGER NOT NULL, creator TEXT NOT NULL, expires INTEGER,
  PRIMARY KEY (kind, name)) WITHOUT ROWID;
CREATE INDEX accounts_by_hash ON accounts (hash);
CREATE TABLE sign_in_codes (hash TEXT PRIMARY KEY, name TEXT NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;

-- Alerts, one row for each user and channel, written with what they tell of.
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, user TEXT NOT NULL, channel TEXT NOT NULL,
  kind TEXT NOT NULL, job TEXT NOT NULL, date TEXT, message TEXT NOT NULL, sent INTEGER, problem TEXT);
CREATE INDEX outbox_by_state ON outbox (sent, user, channel);

-- Definitions last changed in the console, and not yet seen in the files.
CREATE TABLE console_edits (
  kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;
)sql";

// Returns the store's format, if this release can use it.
std::size_t usable_format(const Database& store, const fs::path& file, std::size_t newest) {
  const auto format = static_cast<std::size_t>(store.number("PRAGMA user_version"));
  if (format > newest) {
    fail("{} has format {}, from a newer release of etlauto; this one reads up to format {} and has not changed it",
         file.native(), format, newest);
  }
  if (store.number("PRAGMA application_id") != kApplicationId &&
      store.number("SELECT count(*) FROM sqlite_schema") > 0) {
    fail("{} is not an etlauto store", file.native());
  }
  return format;
}

}  // namespace

std::span<const char* const> store_migrations() {
  static const std::string kFormat2 = std::string(kAttemptRecords) + kLegacyViews + kLineageTables;
  static const std::array kMigrations{kFormat1, kFormat2.c_str()};
  return kMigrations;
}

std::unique_ptr<Database> open_store_for_writing(const fs::path& file, std::span<const char* const> migrations) {
  // A writer that was killed may have left a commit that is readable but not on disk, and we are about to act on it.
  if (const fs::path log = file.native() + "-wal"; fs::exists(log)) sync_path(log);
  // A writing connection would fold the log into the file as it closed, even of a store that it refused.
  if (fs::exists(file) && !fs::exists(file.native() + "-journal")) {
    usable_format(Database(file, Database::Access::Read), file, migrations.size());
  }
  auto store = std::make_unique<Database>(file, Database::Access::Write);
  const std::size_t format = usable_format(*store, file, migrations.size());
  store->execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768;"
      "PRAGMA journal_size_limit = 67108864");
  if (format < migrations.size()) {
    store->begin();
    for (const char* script : migrations.subspan(format)) store->execute(script);
    store->execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, migrations.size()));
    store->commit();
  }
  return store;
}

std::unique_ptr<Database> open_store_for_reading(const fs::path& file) {
  if (!fs::exists(file)) fail("{} does not exist; create it with: etlctl init", file.native());
  auto store = std::make_unique<Database>(file, Database::Access::Read);
  if (usable_format(*store, file, store_migrations().size()) < store_migrations().size()) {
    fail("{} has an older format; starting etlmaster, or `etlctl init`, brings it up to date", file.native());
  }
  return store;
}

std::string read_home_id(const Database& store) {
  Query row = store.query("SELECT id FROM home");
  row.next();
  return row.text(0);
}

}  // namespace etl
