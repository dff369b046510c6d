#include "schedule/forecast.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "schedule/dispatch_queue.hpp"
#include "schedule/links.hpp"
#include "schedule/readiness.hpp"
#include "schedule/staging.hpp"
#include "schedule/timetable.hpp"

namespace etl {
namespace {

class Forecaster {
 public:
  Forecaster(const World& world, int slots) : world_(world), capacity_(slots) {}

  std::vector<Prediction> play(Date date) {
    for (const JobId id : world_.catalog->in_order()) {
      if (is_to_come(world_, {id, date})) node_for({id, date});
    }
    for (std::size_t i = 0; i < runs_.size(); ++i) add_predecessors(i);
    chain_dates();
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (is_running(i)) {
        begin(i, world_.now, {});
      } else if (nodes_[i].unmet == 0) {
        make_ready(i, world_.now);
      }
    }
    while (!events_.empty()) step();
    return std::move(runs_);
  }

 private:
  struct Successor {
    std::size_t index = 0;
    bool one_of_several = false;
  };
  struct Node {
    int unmet = 0;
    bool awaits_alternative = false;
    std::vector<Successor> successors;
  };
  enum class Happening { Finish, Ready };

  bool is_running(std::size_t i) const { return world_.status(runs_[i].key) == Status::Running; }

  std::size_t node_for(RunKey key) {
    const auto [entry, added] = index_.emplace(key, runs_.size());
    if (added) {
      runs_.push_back({.key = key});
      nodes_.emplace_back();
    }
    return entry->second;
  }

  void follow(RunKey before, std::size_t index, bool one_of_several = false) {
    const std::size_t from = node_for(before);
    nodes_[from].successors.push_back({index, one_of_several});
    if (!one_of_several || !std::exchange(nodes_[index].awaits_alternative, true)) ++nodes_[index].unmet;
  }

  void add_predecessors(std::size_t i) {
    const RunKey key = runs_[i].key;
    const Run* run = world_.run(key);
    if (is_running(i) || (run != nullptr && run->options.forced)) return;
    std::vector<RunKey> alternatives;
    bool alternative_met = false;
    for (const Edge& edge : world_.node(key.job).upstreams) {
      const bool optional = edge.link->one_of_several || !edge.link->holds;
      if (!edge.link->holds && run != nullptr) continue;
      for (const Date date : dates_read(world_, edge, key.date)) {
        const RunKey upstream{edge.upstream, date};
        if (!is_to_come(world_, upstream)) {
          alternative_met = alternative_met || (optional && world_.status(upstream) == Status::Done);
        } else if (optional) {
          alternatives.push_back(upstream);
        } else {
          follow(upstream, i);
        }
      }
    }
    for (const RunKey upstream : alternative_met ? std::vector<RunKey>{} : alternatives) follow(upstream, i, true);

    const auto& open = world_.states[key.job].open;
    const auto later = open.lower_bound(key.date);
    if (later == open.begin() && !world_.states[key.job].holds) return;
    const Date previous = later != open.begin() ? std::prev(later)->first : *world_.states[key.job].holds;
    if (previous >= key.date) return;
    if (open.contains(previous)) node_for({key.job, previous});
    find_unread(world_, {key.job, previous}, [&](RunKey reader) {
      if (reader.date < key.date && is_to_come(world_, reader)) follow(reader, i);
      return false;
    });
  }

  // A job's dates run one at a time: the running one, then the oldest.
  void chain_dates() {
    std::optional<RunKey> previous;
    for (const auto& [key, i] : index_) {
      const std::optional<Date> running = world_.states[key.job].running;
      if (running == key.date) continue;
      if (previous && previous->job == key.job) follow(*previous, i);
      if (running && index_.contains({key.job, *running})) follow({key.job, *running}, i);
      previous = key;
    }
  }

  void make_ready(std::size_t i, Instant now) {
    Prediction& prediction = runs_[i];
    const RunKey key = prediction.key;
    const Job& job = world_.job(key.job);
    const Run* run = world_.run(key);
    Instant earliest = std::max({now, run != nullptr ? run->not_before : 0});
    if (run == nullptr && job.schedule) earliest = std::max(earliest, job.schedule->time_for(key.date, world_.zone));
    if (job.closes_periods()) earliest = std::max(earliest, world_.zone.at(key.date));
    bool overdue = true;
    if (world_.states[key.job].hold_reason) {
      prediction.assumption = "it is released";
    } else if (world_.status(key) == Status::Failed) {
      prediction.assumption = "it is rerun";
    } else if ((run == nullptr || !run->as_is) && !lacking_sources(job, run).empty()) {
      const Instant expected = world_.zone.at(key.date, job.expected_by.value_or(DayTime{}));
      prediction.assumption = "source " + lacking_sources(job, run).front()->name + " delivers";
      overdue = expected <= world_.now;
      earliest = std::max(earliest, expected);
    }
    prediction.held_up = prediction.held_up || (overdue && !prediction.assumption.empty());
    earliest = window_opens(job, world_.zone, earliest);
    if (earliest > now) prediction.after.reset();
    ready_at_[i] = earliest;
    events_.emplace(earliest, Happening::Ready, i);
  }

  void begin(std::size_t i, Instant now, std::vector<Resource> resources) {
    Prediction& prediction = runs_[i];
    const JobState& state = world_.states[prediction.key.job];
    prediction.start = is_running(i) ? state.running_since : now;
    prediction.finish = std::max(now, prediction.start + state.typical_duration);
    if (is_running(i)) resources = world_.node(prediction.key.job).resources;
    if (!world_.job(prediction.key.job).is_virtual)
      capacity_.take(prediction.key.job, std::move(resources), world_.node(prediction.key.job).placement.has_value());
    events_.emplace(prediction.finish, Happening::Finish, i);
  }

  void finish(std::size_t i, Instant now) {
    queue_.loosen(capacity_.release(runs_[i].key.job));
    last_finished_ = i;
    for (const Successor& next : nodes_[i].successors) {
      Node& node = nodes_[next.index];
      if (next.one_of_several && !std::exchange(node.awaits_alternative, false)) continue;
      runs_[next.index].after = i;
      runs_[next.index].held_up = runs_[next.index].held_up || runs_[i].held_up;
      if (--node.unmet == 0) make_ready(next.index, now);
    }
  }

  void step() {
    const Instant now = std::get<0>(events_.top());
    while (!events_.empty() && std::get<0>(events_.top()) == now) {
      const auto [time, happening, i] = events_.top();
      events_.pop();
      const RunKey key = runs_[i].key;
      if (happening == Happening::Finish) {
        finish(i, now);
      } else if (world_.job(key.job).is_virtual) {
        begin(i, now, {});
      } else {
        queue_.push(key.job, key.date, world_.job(key.job).priority);
      }
    }
    const bool any_remote = world_.catalog->has_remote_jobs();
    for (std::optional<RunKey> key; (any_remote || capacity_.has_free_slot()) && (key = queue_.best(capacity_));) {
      const std::vector<Resource>& resources = world_.node(key->job).resources;
      const auto taken =
          std::ranges::find_if(resources, [&](auto& each) { return !capacity_.available(each, key->job); });
      if (taken != resources.end() || (!capacity_.has_free_slot() && !world_.node(key->job).placement)) {
        queue_.park(key->job, taken != resources.end() ? *taken : capacity_.slot());
        continue;
      }
      queue_.remove(key->job);
      const std::size_t i = index_.at(*key);
      if (ready_at_[i] < now) runs_[i].after = last_finished_;
      begin(i, now, resources);
    }
  }

  using Event = std::tuple<Instant, Happening, std::size_t>;

  const World& world_;
  Capacity capacity_;
  DispatchQueue queue_;
  std::vector<Prediction> runs_;
  std::vector<Node> nodes_;
  std::map<RunKey, std::size_t> index_;
  std::unordered_map<std::size_t, Instant> ready_at_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::optional<std::size_t> last_finished_;
};

}  // namespace

bool is_to_come(const World& world, RunKey key) {
  if (world.run(key) != nullptr) return true;
  const auto follows_failure = [](const Link& link) {
    return link.on == Link::Outcome::Failure && !link.one_of_several;
  };
  return world.status(key) == Status::Absent && still_expected(world, key) &&
         std::ranges::none_of(world.job(key.job).links, follows_failure);
}

std::vector<Prediction> forecast(const World& world, int slots, Date date) {
  return Forecaster(world, slots).play(date);
}

std::vector<std::size_t> critical_path(const std::vector<Prediction>& predictions, std::size_t last) {
  std::vector<std::size_t> path{last};
  while (const auto before = predictions[path.back()].after) path.push_back(*before);
  std::ranges::reverse(path);
  return path;
}

}  // namespace etl
