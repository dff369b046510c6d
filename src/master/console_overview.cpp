// One business date at a glance: whether it will finish on time, and what stands in the way.

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "master/console_board.hpp"
#include "master/console_views.hpp"
#include "master/views.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestList = 12;

// From best to worst.
enum class Outlook { Met, OnTrack, EndedLate, Blocked, AtRisk, Missed };
constexpr std::array kOutlookNames{"met", "on_track", "ended_late", "blocked", "at_risk", "missed"};

using Tally = std::array<int, kLooks>;

Json tally_object(const Tally& tally) {
  Json counts = Json::object();
  for (std::size_t i = 1; i < kLooks; ++i) counts[std::string(look_name(static_cast<Look>(i)))] = tally.at(i);
  return counts;
}

// The first few of a list, and how many there are.
template <typename Item, typename Describe>
Json shortlist(const std::vector<Item>& items, Describe describe) {
  Json list{{"total", items.size()}, {"items", Json::array()}};
  for (std::size_t i = 0; i < std::min(items.size(), kLongestList); ++i) list["items"].push_back(describe(items[i]));
  return list;
}

class Overview {
 public:
  explicit Overview(const Request& request)
      : request_(request), world_(request.site.world()), board_(request), date_(board_.date()) {}

  Json build() {
    count_runs();
    read_forecast();
    find_dead_ends();
    trace_obstacles();
    judge_deadlines();
    result_["date"] = date_;
    result_["today"] = world_.today();
    result_["jobs"] = board_.jobs().size();
    const Settings& settings = request_.site.settings;
    // Runs on the cluster are among those shown as running.
    result_["slots"] = settings.slots + (world_.catalog->has_remote_jobs() ? settings.cluster.slots : 0);
    result_["running"] = shortlist(running_, [&](JobId id) { return describe_running(id); });
    result_["awaited"] = shortlist(awaited_, [&](RunKey key) { return describe_cause(key); });
    return std::move(result_);
  }

 private:
  struct Obstacle {
    RunKey key;
    int holds_up = 0;
    std::optional<JobId> deadline_job;  // the first whose deadline it threatens
  };
  struct Deadline {
    RunKey key;
    Outlook outlook = Outlook::Met;
    Instant due = 0;
    std::optional<Instant> finish;
  };

  void count_runs() {
    Tally all{};
    std::map<std::string_view, Tally> systems;
    std::map<Date, int> failed_elsewhere;
    for (const JobId id : board_.jobs()) {
      const auto look = static_cast<std::size_t>(board_.look({id, date_}));
      ++all.at(look);
      ++systems[world_.job(id).system].at(look);
      if (world_.states[id].running) running_.push_back(id);
      for (const auto& [date, run] : world_.states[id].open) {
        if (date != date_) failed_elsewhere[date] += run.status == Status::Failed ? 1 : 0;
      }
    }
    // Those that are furthest past their usual end come first.
    std::ranges::sort(running_, {}, [&](JobId id) {
      const JobState& state = world_.states[id];
      return std::pair(state.typical_duration == 0, state.running_since + state.typical_duration * 3 / 2);
    });
    result_["counts"] = tally_object(all);
    result_["systems"] = Json::array();
    for (const auto& [name, tally] : systems)
      result_["systems"].push_back({{"name", name}, {"counts", tally_object(tally)}});
    result_["other_dates"] = shortlist(std::vector(failed_elsewhere.begin(), failed_elsewhere.end()),
                                       [](auto& each) { return Json{{"date", each.first}, {"failed", each.second}}; });
  }

  // The forecast also has the earlier dates' runs that this date waits for, so their troubles show here too.
  void read_forecast() {
    std::optional<Instant> finish;
    int untimed = 0;
    for (const Prediction& run : board_.predictions()) {
      const Look look = board_.look(run.key);
      if (!unfinished(look)) continue;
      predicted_[run.key] = run.finish;
      if (stuck(look)) obstacles_.push_back({run.key});
      if (!board_.shows(run.key.job)) continue;
      if (!stuck(look) && !run.assumption.empty()) awaited_.push_back(run.key);
      if (run.key.date == date_) finish = std::max(finish.value_or(0), run.finish);
      untimed += !world_.job(run.key.job).is_virtual && world_.states[run.key.job].typical_duration == 0 ? 1 : 0;
    }
    if (!finish) finish = last_end();
    if (finish) result_["finish"] = world_.zone.format(*finish);
    if (finish) result_["finish_in"] = *finish - world_.now;
    result_["untimed"] = untimed;
  }

  // The forecast passes over waits for what is not on its way: a job that only an operator runs, an earlier date that
  // never came, or output that has been overwritten. These need an operator as much as a failure does.
  void find_dead_ends() {
    constexpr std::size_t kReasonsTried = 8;
    std::set<RunKey> found;
    for (const auto& [key, finish] : predicted_) {
      if (const Look look = board_.look(key); look != Look::Waiting && look != Look::Expected) continue;
      const bool has_alternatives = std::ranges::any_of(world_.job(key.job).links, &Link::one_of_several);
      for (const Blocker& blocker : request_.site.scheduler->readiness().blockers(key, kReasonsTried)) {
        if (!blocker.other || predicted_.contains(*blocker.other)) continue;
        const RunKey other = *blocker.other;
        if (blocker.kind == Blocker::Kind::Overwritten) {
          if (!world_.states[other.job].displaced.contains(other.date)) found.insert(key);
        } else if (blocker.kind != Blocker::Kind::Upstream || !has_alternatives) {
          if (board_.look(other) == Look::None) found.insert(key);
          if (stuck(board_.look(other))) found.insert(other);
        }
      }
    }
    for (const RunKey key : found) obstacles_.push_back({key});
  }

  std::optional<Instant> last_end() const {
    std::optional<Instant> last;
    for (const JobId id : board_.jobs()) {
      if (world_.status({id, date_}) != Status::Done) continue;
      if (const auto span = board_.last_attempt({id, date_})) last = std::max(last.value_or(0), span->finish);
    }
    return last;
  }

  // Visits the date's unfinished runs that wait for an obstacle, and its own job's; `reached` keeps each to one visit.
  template <typename Visit>
  void spread(JobId from, std::vector<bool>& reached, Visit visit) const {
    for (std::vector<JobId> pending{from}; !pending.empty();) {
      const JobId id = pending.back();
      pending.pop_back();
      if (reached[id]) continue;
      reached[id] = true;
      if (to_do_[id]) visit(id);
      for (const Edge* edge : world_.node(id).dependants) {
        const Link& link = *edge->link;
        const bool needed = link.holds && !link.one_of_several && link.on == Link::Outcome::Success;
        const bool reads_it = link.includes_own_date() || has_earlier_obstacle_[id];
        if (needed && reads_it && to_do_[edge->dependant]) pending.push_back(edge->dependant);
      }
    }
  }

  void trace_obstacles() {
    // Tracing one costs a walk of the graph, and in a storm the first few hundred tell the story.
    constexpr std::size_t kMostTraced = 300;
    const std::size_t size = world_.states.size();
    to_do_ = has_earlier_obstacle_ = blocked_ = std::vector<bool>(size);
    for (const auto& [key, finish] : predicted_) to_do_[key.job] = to_do_[key.job] || key.date == date_;
    for (const Obstacle& each : obstacles_) {
      if (each.key.date < date_) has_earlier_obstacle_[each.key.job] = true;
    }
    for (const Obstacle& each : obstacles_) spread(each.key.job, blocked_, [](JobId) {});
    result_["blocked"] = std::ranges::any_of(board_.jobs(), [&](JobId id) { return to_do_[id] && blocked_[id]; });

    std::erase_if(obstacles_, [&](const Obstacle& each) { return !board_.shows(each.key.job); });
    std::ranges::stable_sort(obstacles_, std::greater<>(), [&](const Obstacle& each) { return board_.look(each.key); });
    for (Obstacle& obstacle : std::span(obstacles_).first(std::min(obstacles_.size(), kMostTraced))) {
      std::vector<bool> reached(size);
      spread(obstacle.key.job, reached, [&](JobId id) {
        obstacle.holds_up += RunKey{id, date_} != obstacle.key ? 1 : 0;
        const auto due = board_.shows(id) ? board_.deadline({id, date_}) : std::nullopt;
        if (due && (!obstacle.deadline_job || due < board_.deadline({*obstacle.deadline_job, date_})))
          obstacle.deadline_job = id;
      });
    }
    std::ranges::stable_sort(obstacles_, std::greater<>(), [](const Obstacle& each) {
      return std::pair(each.deadline_job.has_value(), each.holds_up);
    });
    result_["obstacles"] = shortlist(obstacles_, [&](const Obstacle& each) {
      Json item = describe_cause(each.key);
      if (!stuck(board_.look(each.key))) {
        item.erase("sources");
        item["message"] = explain_run(request_, each.key)["reasons"][0]["text"];
      }
      item["holds_up"] = each.holds_up;
      if (each.deadline_job) item["threatens"] = world_.job(*each.deadline_job).name;
      return item;
    });
  }

  void judge_deadlines() {
    std::vector<Deadline> deadlines;
    for (const JobId id : board_.jobs()) {
      const RunKey key{id, date_};
      const auto due = board_.deadline(key);
      if (!due || board_.look(key) < Look::Done) continue;
      Deadline& entry = deadlines.emplace_back(Deadline{.key = key, .due = *due});
      if (const auto predicted = predicted_.find(key); predicted != predicted_.end()) {
        entry.finish = predicted->second;
        entry.outlook = world_.now > *due          ? Outlook::Missed
                        : predicted->second > *due ? Outlook::AtRisk
                        : blocked_[id]             ? Outlook::Blocked
                                                   : Outlook::OnTrack;
      } else if (const auto span = board_.last_attempt(key)) {
        entry.finish = span->finish;
        entry.outlook = span->finish > *due ? Outlook::EndedLate : Outlook::Met;
      }
    }
    std::ranges::stable_sort(deadlines, std::greater<>(), [](const Deadline& each) {
      return std::pair(each.outlook, each.finish.value_or(0) - each.due);
    });
    result_["deadlines"] = shortlist(deadlines, [&](const Deadline& each) {
      Json item = board_.describe(each.key);
      item["outlook"] = kOutlookNames.at(static_cast<std::size_t>(each.outlook));
      item["deadline"] = world_.zone.format(each.due);
      if (each.finish) item["finish"] = world_.zone.format(*each.finish);
      if (each.finish) item["slack"] = each.due - *each.finish;
      return item;
    });
  }

  Json describe_cause(RunKey key) const {
    Json item = board_.describe(key);
    const Job& job = world_.job(key.job);
    const Look look = board_.look(key);
    if (look == Look::Failed || look == Look::Held) {
      item["message"] = look == Look::Failed ? world_.run(key)->message : *world_.states[key.job].hold_reason;
      return item;
    }
    std::vector<std::string> notes;
    for (const Source* source : lacking_sources(job, world_.run(key))) {
      item["sources"].push_back(source->name);
      if (std::string note = request_.desk.note_on(source->name, key.date); !note.empty())
        notes.push_back(std::move(note));
    }
    item["message"] = join(notes, "; ");
    if (job.expected_by) item["expected_by"] = world_.zone.format(world_.zone.at(key.date, *job.expected_by));
    return item;
  }

  Json describe_running(JobId id) const {
    const JobState& state = world_.states[id];
    Json item = board_.describe({id, *state.running});
    item["elapsed"] = world_.now - state.running_since;
    item["typical"] = state.typical_duration;
    return item;
  }

  const Request& request_;
  const World& world_;
  const Board board_;
  const Date date_;
  Json result_;
  std::vector<JobId> running_;
  std::vector<RunKey> awaited_;
  std::vector<Obstacle> obstacles_;
  std::map<RunKey, Instant> predicted_;
  std::vector<bool> to_do_;  // these three by JobId
  std::vector<bool> has_earlier_obstacle_;
  std::vector<bool> blocked_;
};

}  // namespace

Json console_overview(const Request& request) { return Overview(request).build(); }

}  // namespace etl
