#include "schedule/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "schedule/staging.hpp"

namespace etl {
namespace {

using Kind = Blocker::Kind;

constexpr std::size_t kMostChains = 10;
constexpr std::size_t kMostRunsVisited = 2000;
constexpr std::size_t kMostNames = 5;

constexpr std::array<const char*, 16> kKindNames{
    "held",     "not_due", "not_asked",   "clock",    "order",  "missing",   "delivery", "date_ahead",
    "upstream", "unread",  "overwritten", "back_off", "window", "neighbour", "resource", "slot"};

class Explainer {
 public:
  Explainer(const Scheduler& scheduler, const SourceNotes& notes)
      : scheduler_(scheduler), world_(scheduler.world()), notes_(notes) {}

  std::vector<Blocker> blockers(RunKey key, std::size_t most) const {
    const Status status = world_.status(key);
    if (status != Status::Waiting && status != Status::Absent) return {};
    return scheduler_.readiness().blockers(key, most);
  }

  Cause state_of(RunKey key) const {
    const Status status = world_.status(key);
    const std::string kind(status_name(status));
    const Run* run = world_.run(key);
    const JobState& state = world_.states[key.job];
    if (status == Status::Failed) return {key, kind, "failed: " + run->message};
    if (status == Status::Running) return {key, kind, "is running, since " + world_.zone.format(state.running_since)};
    if (status == Status::Skipped) return {key, kind, "was skipped"};
    if (status != Status::Done) return {key, kind, "is about to start"};
    if (!state.stale.contains(key.date)) return {key, kind, "is done"};
    return {key, kind, "is done, but stale: what it read has been redone; `etlctl rerun` brings it up to date"};
  }

  // Depth first, and each run once, so every chain ends in a different cause.
  Explanation explain(RunKey key) const {
    struct Visit {
      RunKey run;
      std::vector<Blocker> blockers;
      std::size_t taken = 0;
    };
    Explanation explanation{world_.status(key)};
    std::vector<Visit> path{{key, blockers(key, Readiness::kAll)}};
    std::set<RunKey> seen{key};
    const auto add_chain = [&] {
      std::vector<Cause>& chain = explanation.chains.emplace_back();
      for (const Visit& visit : path) {
        const Blocker* blocker = visit.taken > 0 ? &visit.blockers[visit.taken - 1] : nullptr;
        chain.push_back(blocker == nullptr ? state_of(visit.run)
                                           : Cause{visit.run, kKindNames.at(static_cast<std::size_t>(blocker->kind)),
                                                   describe(visit.run, *blocker), holders_of(*blocker)});
      }
    };
    while (!path.empty() && explanation.chains.size() < kMostChains &&
           (explanation.chains.empty() || seen.size() < kMostRunsVisited)) {
      Visit& visit = path.back();
      if (visit.taken == visit.blockers.size()) {
        if (visit.blockers.empty()) add_chain();
        path.pop_back();
        continue;
      }
      const Blocker& blocker = visit.blockers[visit.taken++];
      const bool leads_on = blocker.other && blocker.kind != Kind::Overwritten;
      if (leads_on && seen.insert(*blocker.other).second) {
        path.push_back({*blocker.other, blockers(*blocker.other, Readiness::kAll)});
      } else if (!leads_on || explanation.chains.empty()) {
        add_chain();
      }
    }
    for (const Visit& visit : path) explanation.more += visit.blockers.size() - visit.taken;
    return explanation;
  }

 private:
  std::string name(RunKey from, RunKey other) const {
    return other.date == from.date ? world_.job(other.job).name : world_.label(other);
  }

  std::string names(const std::vector<JobId>& ids) const {
    std::vector<std::string> list;
    for (std::size_t i = 0; i < std::min(ids.size(), kMostNames); ++i) list.push_back(world_.job(ids[i]).name);
    if (ids.size() > kMostNames) list.push_back(fmt::format("{} more", ids.size() - kMostNames));
    return join(list, ", ");
  }

  std::string holders_of(const Blocker& blocker) const {
    if (blocker.kind == Kind::Slot) return names(scheduler_.capacity().slot_holders());
    return blocker.kind == Kind::Resource ? names(scheduler_.capacity().holders(blocker.resource.name)) : "";
  }

  std::string lacking_delivery(RunKey key) const {
    const Run* run = world_.run(key);
    std::vector<std::string> texts;
    for (const Source* source : lacking_sources(world_.job(key.job), run)) {
      const std::int64_t arrived = run != nullptr ? std::ranges::count(run->parts, source->name, &Part::source) : 0;
      std::string note = notes_(source->name, key.date);
      if (arrived > 0)
        note = fmt::format("{} of {} parts have arrived{}{}", arrived, source->parts, note.empty() ? "" : "; ", note);
      texts.push_back(fmt::format("source {}: {}", source->name, note.empty() ? "no control file has arrived" : note));
    }
    return "waits for " + join(texts, ", and for ");
  }

  std::string overwritten(RunKey key, RunKey input) const {
    const std::optional<Date> holds = world_.states[input.job].holds;
    std::string remedy =
        fmt::format("`etlctl run {} --date {}` replays it first", world_.job(key.job).name, key.date.iso());
    if (world_.states[input.job].displaced.contains(input.date)) {
      const auto exists = [&](RunKey reader) { return world_.run(reader) != nullptr; };
      const auto reader = holds ? find_unread(world_, {input.job, *holds}, exists) : std::nullopt;
      remedy = "it is replayed when nothing else is in the way";
      if (reader) remedy += fmt::format(", such as {}, which has yet to read that date", world_.label(*reader));
    }
    return fmt::format("needs the output of {}, but that job now holds {}; {}", world_.label(input),
                       holds ? holds->iso() : "nothing", remedy);
  }

  std::string describe(RunKey key, const Blocker& blocker) const {
    const std::string until = blocker.until != 0 ? world_.zone.format(blocker.until) : "";
    switch (blocker.kind) {
      case Kind::Held:
        return "is " + *world_.states[key.job].hold_reason;
      case Kind::NotDue:
        return "is not due on that date";
      case Kind::NotAsked:
        return "has no run for that date, and gets one only from `etlctl run`";
      case Kind::Clock:
        return "waits for its scheduled time, " + until;
      case Kind::Turn:
        return fmt::format("waits for its own run for {}", blocker.other->date.iso());
      case Kind::Missing:
        return fmt::format("waits for its own missing date {} (`etlctl skip` gives it up)", blocker.other->date.iso());
      case Kind::Delivery:
        return lacking_delivery(key);
      case Kind::DateAhead:
        return "waits for its business date to come";
      case Kind::Upstream:
        return "waits for " + name(key, *blocker.other);
      case Kind::Unread:
        return fmt::format("must not overwrite its output before it is read by {}", world_.label(*blocker.other));
      case Kind::Overwritten:
        return overwritten(key, *blocker.other);
      case Kind::BackOff:
        return fmt::format("is retried at {}, after: {}", until, world_.run(key)->message);
      case Kind::Window:
        return "waits for its time window, which opens at " + until;
      case Kind::Neighbour:
        return "cannot run beside the linked job " + name(key, *blocker.other);
      case Kind::Resource:
        return "waits for " + blocker.resource.name;
      case Kind::Slot:
        break;
    }
    return fmt::format("waits for a slot ({0} of {0} in use)", scheduler_.capacity().slots());
  }

  const Scheduler& scheduler_;
  const World& world_;
  const SourceNotes& notes_;
};

}  // namespace

Explanation explain(const Scheduler& scheduler, RunKey key, const SourceNotes& notes) {
  return Explainer(scheduler, notes).explain(key);
}

std::string sentence(const std::vector<Cause>& chain) {
  constexpr std::size_t kShownAtEachEnd = 5;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i < kShownAtEachEnd || i + kShownAtEachEnd >= chain.size() || chain.size() == 2 * kShownAtEachEnd + 1) {
      texts.push_back(chain[i].whole_text());
    } else if (i == kShownAtEachEnd) {
      texts.push_back(fmt::format("waits through {} more runs for one", chain.size() - 2 * kShownAtEachEnd));
    }
  }
  return join(texts, ", which ");
}

}  // namespace etl
