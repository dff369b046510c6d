#pragma once

#include <optional>
#include <set>
#include <string>

#include "schedule/alarms.hpp"
#include "schedule/dispatch_queue.hpp"
#include "schedule/readiness.hpp"
#include "schedule/run_book.hpp"
#include "schedule/timetable.hpp"

namespace etl {

struct AttemptEnd {
  enum class Kind {
    Done,
    Failed,
    Interrupted,  // cut short, and safe to resume
    Unknown,      // cut short in a step whose effect cannot be known
    Killed        // by an operator
  };

  Kind kind = Kind::Failed;
  int next_step = 0;  // the first that is not known to be done
  std::string message;
  Millis duration = 0;
};

// Decides what runs, and when. It is told events and the time, and answers with Decisions; it touches no file, database
// or clock. Operators' actions (plan.hpp, actions.hpp) and deliveries (admission.hpp) work on its book.
class Scheduler {
 public:
  Scheduler(World world, int slots, const Archive& archive);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  const World& world() const { return book_.world(); }
  RunBook& book() { return book_; }
  const Capacity& capacity() const { return capacity_; }
  const Readiness& readiness() const { return readiness_; }

  void set_time(Instant now) { book_.set_time(now); }
  // The new catalog has every job with a running attempt.
  void set_catalog(std::shared_ptr<const Catalog> catalog);
  void end_attempt(RunKey key, const AttemptEnd& end);

  // Draws every consequence of what has happened, and starts what can start.
  Decisions advance();
  // When `advance` has something to do even if nothing happens.
  std::optional<Instant> next_alarm() const { return earlier(alarms_.next(), timetable_.next_alarm()); }

 private:
  void look_at_woken_jobs();
  void look_at(JobId id);
  void replay_for(RunKey reader, RunKey input);
  void leave_queue(JobId id);
  void dispatch();
  void begin(RunKey key);
  void restore_later_dates(RunKey key);
  void complete(RunKey key);
  void retry_or_fail(RunKey key, const AttemptEnd& end);

  RunBook book_;
  Capacity capacity_;
  Readiness readiness_;
  Timetable timetable_;
  DispatchQueue queue_;
  Alarms alarms_;
  std::set<JobId> giving_way_;  // waiting to go back or to replay; a change anywhere may clear their way
};

}  // namespace etl
