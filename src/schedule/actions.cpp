#include "schedule/actions.hpp"

#include "base/error.hpp"
#include "schedule/successors.hpp"

namespace etl {

void skip_dates(RunBook& book, JobId id, Date first, Date last, const std::string& reason) {
  const World& world = book.world();
  const std::optional<Date> running = world.states[id].running;
  if (running && *running >= first && *running <= last)
    fail("{} is running; kill it first", world.label({id, *running}));
  for (RunKey key{id, first}; key.date <= last; ++key.date) {
    if (world.states[id].revivable.contains(key.date)) book.change(id).revivable.erase(key.date);
    if (world.run(key) == nullptr && (world.status(key) != Status::Absent || !world.due(key))) continue;
    book.skip(key, reason, false);
    propagate(book, key, {});
  }
}

void mark_run(RunBook& book, RunKey key, Status status, const std::string& reason) {
  const World& world = book.world();
  if (world.status(key) == Status::Running) fail("{} is running; kill it first", world.label(key));
  if (world.status(key) == status) fail("{} is already {}", world.label(key), status_name(status));
  const std::optional<Date> running = world.states[key.job].running;
  if (world.run(key) == nullptr) book.open(key, "operator");
  if (status == Status::Done) {
    // The operator vouches for the output, but cannot have replaced that of a later or a running date.
    if (!running && key.date >= world.states[key.job].holds) book.take_over_output(key);
    book.change(key.job).stale.erase(key.date);
    book.run(key).begun = true;
    for (Part& part : book.run(key).parts) part.processed = true;
  }
  const Run cause = book.run(key);
  book.close(key, status, reason);
  propagate(book, key, cause);
}

void set_hold(RunBook& book, JobId id, std::optional<std::string> reason) {
  book.change(id).hold_reason = std::move(reason);
  book.wake(id);
  // A hold decides whether the job counts as having passed over a gap.
  book.wake_around(id);
}

}  // namespace etl
