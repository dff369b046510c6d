#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "schedule/capacity.hpp"
#include "schedule/state.hpp"

namespace etl {

// One reason why a run cannot start.
struct Blocker {
  // In the order of checking. From BackOff on, a reason passes without anything else having to happen first.
  enum class Kind {
    Held,
    NotDue,    // this and the next two are for a run that does not exist
    NotAsked,  // only an operator creates it
    Clock,     // `until`
    Turn,      // `other` is the job's run that goes first
    Missing,   // `other` is a due date of the job that has no run
    Delivery,
    DateAhead,    // `until` the business date has come
    Upstream,     // `other`
    Unread,       // `other` has yet to read what this job holds
    Overwritten,  // `other` is done, but its job has run another date since
    BackOff,      // `until`
    Window,       // `until`
    Neighbour,    // `other` is running
    Resource,     // `resource`
    Slot
  };

  Kind kind = Kind::Held;
  std::optional<RunKey> other;
  Instant until = 0;
  Resource resource;

  bool passing() const { return kind >= Kind::BackOff; }
};

// The one place that says whether a run may start. Dispatch and every explanation use it.
class Readiness {
 public:
  static constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

  Readiness(const World& world, const Capacity& capacity) : world_(world), capacity_(capacity) {}

  // The run of this job whose turn it is. It may be a failed one, which holds the rest.
  const Run* next_run(JobId id) const;
  // The first `most` reasons that a waiting or absent run cannot start; none if it can.
  std::vector<Blocker> blockers(RunKey key, std::size_t most = kAll) const;
  // Whether the job's output is being written or read, or will be as soon as there is time and room.
  bool output_is_in_use(JobId id) const;

 private:
  class Findings;

  void check_creation(RunKey key, Findings& found) const;
  void check_turn(JobId id, const Run& run, Findings& found) const;
  void check_own_conditions(JobId id, const Run& run, Findings& found) const;
  void check_links(JobId id, const Run& run, Findings& found) const;
  void check_own_output(JobId id, const Run& run, Findings& found) const;
  void check_staged_inputs(RunKey key, Findings& found) const;
  void check_time(JobId id, const Run& run, Findings& found) const;
  void check_room(JobId id, const Run& run, Findings& found) const;
  bool runs_or_soon_will(RunKey key) const;
  bool waits_for(RunKey from, RunKey target) const;

  const World& world_;
  const Capacity& capacity_;
  mutable bool tracing_circle_ = false;
};

// Whether a run has had every delivery that it waits for, and has processed them.
bool has_nothing_left(const Job& job, const Run& run);
// The first moment from `instant` on at which one of the job's windows is open.
Instant window_opens(const Job& job, const Zone& zone, Instant instant);

}  // namespace etl
