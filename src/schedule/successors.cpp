#include "schedule/successors.hpp"

#include <algorithm>

#include "schedule/links.hpp"

namespace etl {
namespace {

// A skip spreads through a work list, so a long chain cannot exhaust the stack.
class Propagation {
 public:
  explicit Propagation(RunBook& book) : book_(book), world_(book.world()) {}

  void follow(RunKey key, const Run& cause) {
    for (const Edge* edge : world_.node(key.job).dependants) {
      const RunKey same_date{edge->dependant, key.date};
      if (link_is_dead(world_, *edge, key.date)) {
        rule_out(same_date);
      } else if (edge->link->same_date() && !edge->creates && was_triggered(same_date)) {
        create(same_date, {});
      }
      if (edge->creates) create_successors(*edge, key, cause);
    }
  }

  bool rule_out(RunKey key) {
    const Run* run = world_.run(key);
    const bool affected =
        run != nullptr ? run->status != Status::Running && !run->options.forced && !run->again
                       : world_.status(key) == Status::Absent && world_.due(key) && world_.node(key.job).automatic();
    const Edge* edge = affected ? ruling_out(world_, key) : nullptr;
    if (edge == nullptr) return false;
    const RunKey upstream{edge->upstream, key.date};
    const bool skipped = world_.status(upstream) == Status::Skipped;
    book_.skip(key, world_.label(upstream) + (skipped ? " was skipped" : " did not fail"), true);
    skipped_.push_back(key);
    return true;
  }

  void finish() {
    while (!skipped_.empty()) {
      const RunKey key = skipped_.back();
      skipped_.pop_back();
      follow(key, {});
    }
  }

 private:
  // Whether a run that was skipped on another's account had got as far as being created.
  bool was_triggered(RunKey key) const {
    const JobNode& node = world_.node(key.job);
    const JobState& state = world_.states[key.job];
    if (!state.revivable.contains(key.date) || node.job->needs_delivery()) return false;
    if (node.job->schedule) return key.date <= state.fired_through;
    return std::ranges::any_of(node.upstreams, [&](const Edge& edge) {
      return edge.creates && !first_unmet(world_, edge, {.date = key.date});
    });
  }

  std::vector<Date> successor_dates(const Edge& edge, RunKey key, Status outcome) const {
    const Link& link = *edge.link;
    const JobNode& node = world_.node(edge.dependant);
    if (!link.includes_own_date()) {
      std::vector<Date> dates = dates_reading(world_, edge, key.date);
      // A link to the previous period creates runs when that period's last date is through.
      const bool ready = link.days_back > 0 || (!dates.empty() && stands_until(world_, key) >= dates.front());
      return ready ? dates : std::vector<Date>{};
    }
    std::vector<Date> dates;
    if (outcome != Status::Skipped || !link.same_date()) dates.push_back(key.date);
    if (!node.job->closes_periods() || link.on == Link::Outcome::Failure) return dates;
    // The end of a period may fall on a day when no upstream is due; then the last run before it stands in.
    for (Date date = key.date + 1, end = std::min(stands_until(world_, key), kLatestDate); date < end; ++date) {
      if ((*node.allowed)(date) && !has_creator_on_date(world_, {edge.dependant, date})) dates.push_back(date);
    }
    return dates;
  }

  // A job that loads files of its own would load them twice.
  bool can_follow_addition(const Edge& edge, RunKey key) const {
    if (!edge.link->includes_own_date() || world_.states[key.job].done.last() != key.date) return false;
    const std::optional<Run> past = book_.find(key);
    return past && std::ranges::all_of(past->parts, [](const Part& part) { return part.files.empty(); });
  }

  bool is_behind_its_job(RunKey key) const {
    const Job& job = world_.job(key.job);
    return job.allow_gaps && job.order != Order::Any && world_.status(key) == Status::Absent &&
           key.date < world_.states[key.job].done.last();
  }

  void create_successors(const Edge& edge, RunKey key, const Run& cause) {
    const Status outcome = world_.status(key);
    if (edge.link->on == (outcome == Status::Failed ? Link::Outcome::Success : Link::Outcome::Failure)) return;
    const auto& starts = world_.states[edge.dependant].link_starts;
    const auto start = starts.find(edge.upstream);
    const bool only_revive = cause.again || (start != starts.end() && key.date < start->second.reads_from);
    for (const Date date : successor_dates(edge, key, outcome)) {
      const RunKey successor{edge.dependant, date};
      if (!(*world_.node(edge.dependant).allowed)(date)) continue;
      if (cause.origin == kAddition && outcome == Status::Done && can_follow_addition(edge, successor)) {
        book_.open(successor, kAddition);
      }
      if (only_revive && world_.status(successor) == Status::Absent) continue;
      if (is_behind_its_job(successor)) continue;
      create(successor, {.backfill = cause.options.backfill, .backfill_cap = cause.options.backfill_cap});
    }
  }

  void create(RunKey key, RunOptions options) {
    if (!can_be_created(world_, key)) return;
    book_.open(key, world_.job(key.job).schedule ? "clock" : "upstream", std::move(options));
    rule_out(key);
  }

  RunBook& book_;
  const World& world_;
  std::vector<RunKey> skipped_;
};

}  // namespace

void propagate(RunBook& book, RunKey key, const Run& cause) {
  Propagation propagation(book);
  propagation.follow(key, cause);
  propagation.finish();
}

bool skip_if_ruled_out(RunBook& book, RunKey key) {
  Propagation propagation(book);
  const bool skipped = propagation.rule_out(key);
  propagation.finish();
  return skipped;
}

bool can_be_created(const World& world, RunKey key) {
  return world.status(key) == Status::Absent ||
         (world.states[key.job].revivable.contains(key.date) && ruling_out(world, key) == nullptr);
}

}  // namespace etl
