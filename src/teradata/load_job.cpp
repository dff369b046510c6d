#include "teradata/load_job.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "base/text.hpp"
#include "bteq/teradata_ways.hpp"
#include "loading/load.hpp"
#include "loading/reject_log.hpp"
#include "teradata/error_table.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

constexpr std::int64_t kRejectsShown = 10;

struct StartOver : Error {
  StartOver() : Error("the load starts over") {}
};

}  // namespace

LoadJob::LoadJob(Tool& tool, const LoadTask& task, ErrorColumns columns)
    : tool_(tool),
      connection_(tool.session()),
      task_(task),
      columns_(columns),
      folder_(tool.home.tmp() / fmt::format("load-{}-{}", wall_clock(), ::getpid())) {
  fs::create_directories(folder_);
}

LoadJob::~LoadJob() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void LoadJob::create_error_tables() {
  for (const LoadTarget& target : task_.targets) {
    for (const std::string& name : {target.bad_rows, target.key_violations})
      create_error_table(connection_, name, columns_.field, columns_.record);
  }
}

void LoadJob::run(const std::function<void()>& work, bool stays_paused) {
  create_error_tables();
  try {
    while (!attempt_all(work)) connection_.rollback();
    connection_.commit();
  } catch (const std::exception&) {
    try {
      const Uninterrupted cleaning;
      connection_.rollback();
      connection_.begin();
      fill_error_tables();
      connection_.commit();
      if (!stays_paused) drop_empty_error_tables();
    } catch (const Error& error) {
      tool_.out.line("**** The error tables could not be written: {}", error.what());
    }
    throw;
  }
  // The rows are in, and a caller that heard of a failure would load them again.
  try {
    const Uninterrupted cleaning;
    drop_empty_error_tables();
  } catch (const Error& error) {
    tool_.out.line("**** An empty error table could not be dropped: {}", error.what());
  }
}

bool LoadJob::attempt_all(const std::function<void()>& work) {
  tallies_.assign(task_.targets.size(), {});
  files_.clear();
  connection_.begin();
  try {
    work();
  } catch (const StartOver&) {
    return false;
  }
  check_limit(true);
  fill_error_tables();
  throw_if_cancelled();
  return true;
}

void LoadJob::load(std::size_t target, const std::vector<InsertSource::Part>& parts, bool drops_duplicates,
                   const std::vector<std::string>& key) {
  const StepRequest request{.home = tool_.home.root(), .rejects_file = folder_ / "rejects"};
  StepContext context(request, tool_.settings, {[](std::string_view) {}, [](std::int64_t, double) {}});
  context.connection = &connection_;
  // ERRLIMIT does not count key violations, but the load's own limit stops a wholly wrong file early.
  const bool limited = all_rejects_count_ && task_.error_limit && !task_.error_percent;
  const LoadPlan plan{.table = parts[0].insert.table,
                      .mode = key.empty() ? Mode::Append : Mode::Upsert,
                      .key = key,
                      .distinct = drops_duplicates && !rows_fit_in_memory_,
                      .limit = {limited ? *task_.error_limit : INT64_MAX}};
  SeenRows seen;
  InsertSource source(parts, describe_table(connection_, plan.table), folder_,
                      drops_duplicates && rows_fit_in_memory_ ? &seen : nullptr);
  Counts& counts = context.result.counts;
  try {
    run_load(context, plan, {source});
  } catch (const TooManyToRemember&) {
    rows_fit_in_memory_ = false;
    fs::remove(request.rejects_file);
    throw StartOver();
  } catch (const Error&) {
    take_rejects(target);
    if (counts["rejected"] <= plan.limit.count) throw;
    all_rejects_count_ = false;
    throw StartOver();
  }
  take_rejects(target);
  Tally& tally = tallies_[target];
  tally.read += counts["read"] + source.duplicates();
  tally.inserted += counts["inserted"];
  tally.updated += counts["updated"];
  // MultiLoad would have applied each record with a key in turn.
  (key.empty() ? tally.duplicates : tally.updated) += counts["duplicate"] + source.duplicates();
}

void LoadJob::take_rejects(std::size_t target) {
  std::ifstream file(folder_ / "rejects");
  fs::remove(folder_ / "rejects");
  for (std::string line; std::getline(file, line);) reject(target, decode_reject(line));
}

fs::path LoadJob::rejects_file(std::size_t target, bool key_violations) const {
  return folder_ / fmt::format("{}.{}", target, key_violations ? 2 : 1);
}

void LoadJob::reject(std::size_t target, const Reject& reject) {
  const bool violation =
      reject.code == kMissingRow || (reject.code == "database" && speaks_of_duplicate_key(reject.reason));
  const fs::path path = rejects_file(target, violation);
  Fd& file = files_[path];
  if (!file) file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  write_all(file.get(), encode_reject(reject) + "\n", path);
  if (++shown_ <= kRejectsShown) {
    tool_.out.line("**** Rejected {} line {}{}: {}", reject.file, reject.line,
                   reject.column.empty() ? "" : ", column " + reject.column, reject.reason);
  }
  ++(violation ? tallies_[target].key_violations : tallies_[target].bad_rows);
  check_limit(false);
}

std::int64_t LoadJob::bad_rows() const {
  std::int64_t count = 0;
  for (const Tally& tally : tallies_) count += tally.bad_rows;
  return count;
}

// With a percentage, the first figure is how many records must be read before it applies.
void LoadJob::check_limit(bool finished) const {
  if (!task_.error_limit) return;
  std::int64_t read = 0;
  for (const Tally& tally : tallies_) read = std::max(read, tally.read);
  const bool passed = !task_.error_percent ? bad_rows() > *task_.error_limit
                                           : finished && read >= *task_.error_limit &&
                                                 100 * static_cast<double>(bad_rows()) >
                                                     *task_.error_percent * static_cast<double>(read);
  if (passed)
    fail("nothing was loaded: ERRLIMIT stopped it at {}; see {}", counted(bad_rows(), "bad row"),
         task_.targets[0].bad_rows);
}

void LoadJob::fill_error_tables() {
  for (std::size_t i = 0; i < task_.targets.size(); ++i) {
    for (const bool second : {false, true}) {
      const LoadTarget& target = task_.targets[i];
      if (files_.contains(rejects_file(i, second)))
        fill_from_rejects(connection_, second ? target.key_violations : target.bad_rows, rejects_file(i, second));
    }
  }
}

void LoadJob::drop_empty_error_tables() {
  std::set<std::string> tables;
  for (const LoadTarget& target : task_.targets)
    tables.insert({table_sql(connection_, target.bad_rows), table_sql(connection_, target.key_violations)});
  for (const std::string& table : tables) {
    if (!connection_.has_rows(table)) connection_.execute("DROP TABLE " + table);
  }
}

}  // namespace etl::data
