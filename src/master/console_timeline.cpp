// A page of one date's runs against time: as they happened, and as they are predicted.

#include <algorithm>
#include <array>

#include "master/console_board.hpp"
#include "master/console_views.hpp"

namespace etl {
namespace {

struct Bar {
  Instant waiting = 0;  // the first job that it follows has ended
  Instant queued = 0;   // the last one has, so only order, time or room can hold it
  Span span;
  std::optional<JobId> after;  // the run that decided when this one could start
  bool critical = false;
};

class Timeline {
 public:
  explicit Timeline(const Request& request)
      : request_(request), world_(request.site.world()), board_(request), bars_(world_.states.size()) {}

  Json build() {
    place_predictions();
    for (const JobId id : world_.catalog->in_order()) place(id);
    const std::optional<JobId> last = mark_critical_path();

    std::vector<JobId> rows = board_.matching_jobs();
    const bool only_critical = request_.flag("critical");
    std::erase_if(rows, [&](JobId id) { return !bars_[id] || (only_critical && !bars_[id]->critical); });
    std::ranges::stable_sort(rows, {},
                             [&](JobId id) { return std::pair(bars_[id]->span.start, bars_[id]->span.finish); });

    const auto [begin, end] = board_.page(rows.size());
    Json result{{"date", board_.date()},
                {"now", world_.now},
                {"total", rows.size()},
                {"offset", begin},
                {"rows", Json::array()}};
    for (std::size_t i = begin; i < end; ++i) result["rows"].push_back(describe(rows[i]));
    const auto current = std::ranges::find_if(rows, [&](JobId id) { return unfinished(board_.look(key(id))); });
    result["first_unfinished"] = current == rows.end() ? 0 : current - rows.begin();
    if (!rows.empty()) result["axis"] = axis_for(rows);
    if (last) result["last"] = describe(*last);
    return result;
  }

 private:
  RunKey key(JobId id) const { return {id, board_.date()}; }

  void place_predictions() {
    const std::vector<Prediction> predictions = board_.predictions();
    for (const Prediction& run : predictions) {
      if (run.key.date != board_.date() || !unfinished(board_.look(run.key))) continue;
      Bar& bar = bars_[run.key.job].emplace(Bar{.span = {run.start, run.finish}});
      if (run.after && predictions[*run.after].key.date == board_.date()) bar.after = predictions[*run.after].key.job;
    }
  }

  // Upstream jobs are placed first.
  void place(JobId id) {
    std::optional<Bar>& bar = bars_[id];
    if (!bar && world_.status(key(id)) != Status::Done) return;
    if (const auto span = bar ? std::nullopt : board_.last_attempt(key(id))) bar = Bar{.span = *span};
    std::optional<Instant> first_end;
    std::optional<JobId> latest;
    for (const Edge& edge : world_.node(id).upstreams) {
      const std::optional<Bar>& upstream = bars_[edge.upstream];
      // One that was redone afterwards did not lead to this run.
      if (!edge.link->includes_own_date() || !upstream || (bar && upstream->span.finish > bar->span.start)) continue;
      first_end = earlier(first_end, upstream->span.finish);
      if (!latest || upstream->span.finish > bars_[*latest]->span.finish) latest = edge.upstream;
    }
    const std::optional<Instant> ready = latest ? std::optional(bars_[*latest]->span.finish) : std::nullopt;
    if (!bar && ready && world_.job(id).is_virtual) bar = Bar{.span = {*ready, *ready}};
    if (!bar) return;
    bar->queued = ready.value_or(bar->span.start);
    bar->waiting = first_end.value_or(bar->queued);
    if (!bar->after) bar->after = latest;
  }

  std::optional<JobId> mark_critical_path() {
    std::optional<JobId> last;
    for (const JobId id : world_.catalog->in_order()) {
      if (board_.shows(id) && bars_[id] && (!last || bars_[id]->span.finish >= bars_[*last]->span.finish)) last = id;
    }
    for (auto id = last; id && bars_[*id] && !bars_[*id]->critical; id = bars_[*id]->after) bars_[*id]->critical = true;
    return last;
  }

  Json describe(JobId id) const {
    const Bar& bar = *bars_[id];
    Json row = board_.describe(key(id));
    row["waiting"] = bar.waiting;
    row["queued"] = bar.queued;
    row["start"] = bar.span.start;
    row["finish"] = bar.span.finish;
    row["start_text"] = world_.zone.format(bar.span.start);
    row["finish_text"] = world_.zone.format(bar.span.finish);
    row["critical"] = bar.critical;
    // A failed run's own bar is that of its rerun.
    if (const auto failure = world_.status(key(id)) == Status::Failed ? board_.last_attempt(key(id)) : std::nullopt)
      row["failure"] = {{"start", failure->start}, {"finish", failure->finish}};
    if (const auto deadline = board_.deadline(key(id))) row["deadline"] = *deadline;
    return row;
  }

  // The axis spans the rows that match, so a filter is also a zoom. It stretches for a deadline only if that is near.
  Json axis_for(const std::vector<JobId>& rows) const {
    constexpr std::size_t kMostDeadlines = 6;
    constexpr Millis kMostTicks = 9;
    constexpr std::array kSteps{kSecond,     5 * kSecond,  15 * kSecond, kMinute, 2 * kMinute,
                                5 * kMinute, 15 * kMinute, 30 * kMinute, kHour,   2 * kHour,
                                3 * kHour,   6 * kHour,    kDay};
    Span range = bars_[rows[0]]->span;
    std::set<Instant> deadlines;
    for (const JobId id : rows) {
      range.finish = std::max(range.finish, bars_[id]->span.finish);
      if (const auto deadline = board_.deadline(key(id))) deadlines.insert(*deadline);
    }
    const Instant reach = 2 * range.finish - range.start;
    Json result{{"deadlines", Json::array()}, {"ticks", Json::array()}};
    for (const Instant deadline : deadlines) {
      if (deadline < range.start || deadline > reach || result["deadlines"].size() == kMostDeadlines) continue;
      range.finish = std::max(range.finish, deadline);
      result["deadlines"].push_back({{"at", deadline}, {"text", world_.zone.format(deadline)}});
    }
    const Millis length = std::max(range.finish - range.start, kSecond);
    result["from"] = range.start - length / 50;
    result["to"] = range.start + length + length / 11;
    const auto* fitting = std::ranges::find_if(kSteps, [&](Millis step) { return length / step < kMostTicks; });
    const Millis step = fitting != kSteps.end() ? *fitting : (length / kMostTicks / kDay + 1) * kDay;
    const Instant midnight = world_.zone.at(world_.zone.day_of(range.start));
    result["step"] = step;
    for (Instant at = midnight + (range.start - midnight + step - 1) / step * step; at <= range.start + length;
         at += step)
      result["ticks"].push_back({{"at", at}, {"text", world_.zone.format(at)}});
    return result;
  }

  const Request& request_;
  const World& world_;
  const Board board_;
  std::vector<std::optional<Bar>> bars_;  // by JobId
};

}  // namespace

Json console_timeline(const Request& request) { return Timeline(request).build(); }

}  // namespace etl
