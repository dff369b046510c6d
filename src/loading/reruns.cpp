#include "loading/reruns.hpp"

#include "base/text.hpp"

namespace etl::data {
namespace {

AppendVerdict judge_by_date(const StepContext& context, const Table& table, const PastLoads& past,
                            const std::string& condition) {
  if (!past.current.empty()) return {};
  const std::int64_t present =
      context.warehouse().count(fmt::format("SELECT COUNT(*) FROM {} WHERE {}", table.sql, condition));
  if (present == 0) return {};
  // Each generation removed the one before it.
  std::int64_t own = 0;
  for (const LoadRecord& load : past.earlier) own += load.generation == past.earlier.back().generation ? load.rows : 0;
  if (present == own) return {.remove_dates = true};
  fail(
      "{} has {} for {}, but {}, so they are not removed for this rerun. If they should all go, delete them "
      "yourself or use the mode \"snapshot\"",
      table.name, counted(present, "row"), context.date().iso(),
      past.earlier.empty() ? "the record of what this job loaded has been cleaned away"
                           : fmt::format("this job loaded {}", own));
}

// This step's latest counterpart: a load of the same delivery that came as many loads into its generation, and
// since which the table has not been found empty.
const LoadRecord* counterpart(const std::string& delivery, const PastLoads& past) {
  const auto place = std::ranges::count(past.current, delivery, &LoadRecord::delivery);
  std::map<std::int64_t, std::ptrdiff_t> seen;
  const LoadRecord* found = nullptr;
  for (const LoadRecord& load : past.earlier) {
    if (load.began_empty && found != nullptr && found->generation != load.generation) found = nullptr;
    if (load.delivery == delivery && seen[load.generation]++ == place) found = &load;
  }
  return found;
}

AppendVerdict judge_by_files(const StepContext& context, const Table& table, const PastLoads& past,
                             const std::string& fingerprint) {
  const LoadRecord* before = counterpart(context.request.key.delivery, past);
  const bool unknown = past.forgotten && past.earlier.empty();
  if (!unknown && (before == nullptr || before->rows == 0)) return {};
  // An empty table holds nothing that could be doubled, and that holds for all the generation's loads.
  const bool began_empty =
      past.current.empty() ? !context.warehouse().has_rows(table.sql) : past.current[0].began_empty;
  if (began_empty) return {};
  if (!unknown && !fingerprint.empty() && before->fingerprint == fingerprint) {
    // Passing over the input would lose it.
    if (context.ledger->deleted_after(before->generation, table.name)) {
      fail(
          "{} was appended to for {} before, but the job's SQL has since deleted rows from it, which may be those. "
          "Declare a \"date_column\", by which the load finds and replaces its own rows, and rerun",
          table.name, context.date().iso());
    }
    return {.already_loaded = before->rows};
  }
  fail(
      "{} was appended to for {} before, {}, and with no \"date_column\" those rows cannot be found and removed. "
      "Loading again could double them. Declare a \"date_column\", use another mode, or put the table right by hand "
      "and "
      "skip this date",
      table.name, context.date().iso(),
      unknown               ? "and the record of it has been cleaned away"
      : fingerprint.empty() ? "from a query"
                            : "from different files");
}

}  // namespace

PastLoads::PastLoads(const StepContext& context, const Table& table) : forgotten(context.request.ledger_cleaned) {
  if (context.ledger == nullptr) return;
  for (LoadRecord& load : context.ledger->loads_into(table.name)) {
    // This very step's row counts as earlier: an attempt that was cut off committed it with its rows.
    const bool same_generation = load.generation == context.request.key.generation && !load.own;
    (same_generation ? current : earlier).push_back(std::move(load));
  }
}

AppendVerdict judge_append(const StepContext& context, const Table& table, const PastLoads& past,
                           const std::string& date_condition, const std::string& fingerprint) {
  if (!past.is_rerun()) return {};
  if (!past.earlier.empty() && past.earlier.back().own) return {.already_loaded = past.earlier.back().rows};
  return date_condition.empty() ? judge_by_files(context, table, past, fingerprint)
                                : judge_by_date(context, table, past, date_condition);
}

}  // namespace etl::data
