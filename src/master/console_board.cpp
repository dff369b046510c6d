#include "master/console_board.hpp"

#include <algorithm>
#include <array>

#include "api/console_commands.hpp"
#include "base/text.hpp"
#include "master/views.hpp"

namespace etl {
namespace {

constexpr std::array<std::string_view, kLooks> kLookNames{"none",    "skipped", "done", "stale",   "expected",
                                                          "waiting", "running", "held", "missing", "failed"};

Date newest_date(const Database& store, Date today) {
  Query row = store.query("SELECT coalesce((SELECT max(date) FROM runs WHERE date <= ?1), ?1)", today);
  row.next();
  return *row.date(0);
}

}  // namespace

std::string_view look_name(Look look) { return kLookNames.at(static_cast<std::size_t>(look)); }

Board::Board(const Request& request)
    : request_(request),
      world_(request.site.world()),
      shown_(world_.states.size()),
      date_(newest_date(*request.site.store, world_.today())),
      oldest_in_hand_(date_) {
  int surplus_of_day_before = 0;
  for (const auto& [name, job] : world_.catalog->definitions().jobs) {
    const JobId id = request.site.job_ids.at(name);
    const auto& open = world_.states[id].open;
    if (!open.empty()) oldest_in_hand_ = std::min(oldest_in_hand_, open.begin()->first);
    if (!request.sees(id)) continue;
    jobs_.push_back(id);
    shown_[id] = true;
    surplus_of_day_before += static_cast<int>(open.count(date_ - 1)) - static_cast<int>(open.count(date_));
  }
  // One early delivery for the next date must not take the operator away from the batch under way.
  if (surplus_of_day_before > 0) date_ = date_ - 1;
  if (request.arguments.contains("date")) date_ = request.date();
}

std::vector<JobId> Board::matching_jobs() const {
  const std::string filter = to_upper(trim(request_.text("filter")));
  const std::string state = request_.text("state");
  if (!state.empty() && std::ranges::count(kLookNames, state) == 0)
    throw UsageError("state is one of " + join({kLookNames.begin(), kLookNames.end()}, ", "));
  std::vector<JobId> ids = jobs_;
  std::erase_if(ids, [&](JobId id) {
    return world_.job(id).name.find(filter) == std::string::npos ||
           (!state.empty() && look_name(look({id, date_})) != state);
  });
  return ids;
}

std::pair<std::size_t, std::size_t> Board::page(std::size_t rows) const {
  const auto [offset, limit] = PageWanted(request_.arguments);
  const std::size_t first = std::min<std::size_t>(offset, rows);
  return {first, std::min<std::size_t>(first + limit, rows)};
}

Look Board::look(RunKey key) const {
  const JobState& state = world_.states[key.job];
  const Status status = state.status(key.date);
  if (status == Status::Done) return state.stale.contains(key.date) ? Look::Stale : Look::Done;
  if (status == Status::Skipped) return Look::Skipped;
  if (status == Status::Running) return Look::Running;
  if (status == Status::Failed) return Look::Failed;
  const Run* run = state.run(key.date);
  if (run == nullptr && (key.date < state.first.value_or(oldest_in_hand_) || !is_to_come(world_, key)))
    return Look::None;
  if (state.hold_reason) return Look::Held;
  const bool late = state.late_through >= key.date && (run == nullptr || !run->as_is) &&
                    !lacking_sources(world_.job(key.job), run).empty();
  return late ? Look::Missing : run != nullptr ? Look::Waiting : Look::Expected;
}

Json Board::describe(RunKey key) const {
  Json run;
  run["job"] = world_.job(key.job).name;
  run["date"] = key.date;
  run["look"] = look_name(look(key));
  return run;
}

std::optional<Span> Board::last_attempt(RunKey key) const {
  Query row = request_.site.store->query(
      "SELECT started, ended FROM attempts WHERE job_id = ? AND date = ? ORDER BY number DESC LIMIT 1", key.job,
      key.date);
  if (!row.next() || row.is_null(1)) return std::nullopt;
  return Span{row.integer(0), row.integer(1)};
}

std::optional<Instant> Board::deadline(RunKey key) const {
  const std::optional<DayTime>& time = world_.job(key.job).deadline;
  return time ? std::optional(world_.zone.at(key.date, *time)) : std::nullopt;
}

std::vector<Prediction> Board::predictions() const {
  check_forecast_reach(world_, date_);
  const bool any = std::ranges::any_of(jobs_, [&](JobId id) { return unfinished(look({id, date_})); });
  return any ? forecast(world_, request_.site.settings.slots, date_) : std::vector<Prediction>{};
}

}  // namespace etl
