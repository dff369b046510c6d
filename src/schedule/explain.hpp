#pragma once

#include <functional>
#include <string>
#include <vector>

#include "schedule/scheduler.hpp"

namespace etl {

// What the receiver knows of a source's delivery for a date; empty if nothing.
using SourceNotes = std::function<std::string(const std::string& source, Date date)>;

// One step on the way from a run to the cause of its wait.
struct Cause {
  RunKey run;
  std::string kind;
  std::string text;     // goes after the run's name, or after "which"
  std::string holders;  // the jobs that have the slots or the resource it waits for

  std::string whole_text() const { return holders.empty() ? text : text + ", taken by " + holders; }
};

struct Explanation {
  Status status = Status::Absent;
  std::vector<std::vector<Cause>> chains;  // one for each root cause
  std::size_t more = 0;                    // further things in its way, not followed
};

Explanation explain(const Scheduler& scheduler, RunKey key, const SourceNotes& notes);
// "waits for BIL.FEES, which waits for source CDR: cdr_01.dat has 40 of 100 bytes"
std::string sentence(const std::vector<Cause>& chain);

}  // namespace etl
