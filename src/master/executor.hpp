#pragma once

#include <cstdint>
#include <string>

#include "attempt/journal.hpp"
#include "attempt/work_order.hpp"
#include "schedule/scheduler.hpp"

namespace etl {

// Executors differ only in how they start, find and stop an etlslave. Its journal is the record.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual void start(std::int64_t attempt, const std::string& title, WorkOrder order) = 0;
  // SIGTERM asks the slave to stop; SIGKILL ends the attempt at once.
  virtual void signal(std::int64_t attempt, int signal) = 0;
  virtual Journal read(std::int64_t attempt) const = 0;
  virtual AttemptEnd conclude(std::int64_t attempt, const Journal& journal) const = 0;
  // Once the store has what the journal says.
  virtual void forget(std::int64_t attempt) = 0;
};

// What a journal says by itself. `cause` is why it has no end, should it have none.
AttemptEnd end_of(const Journal& journal, const std::string& cause);

}  // namespace etl
