#pragma once

#include <string>
#include <vector>

#include "schedule/run_book.hpp"

namespace etl {

// What an operator's request will run, worked out before anything changes.
struct Plan {
  enum class Action {
    Run,     // it has not run, or still waits
    Rerun,   // from its first step
    Resume,  // from the step that failed
    Replay   // only to put its output back for another run
  };
  struct Item {
    RunKey key;
    Action action = Action::Run;
  };

  std::vector<Item> items;  // by date, upstream first
  std::vector<std::string> notes;
};

std::string_view action_name(Plan::Action action);

struct PlanOptions {
  bool force = false;
  bool resume = false;
};

// Throws if one of the runs cannot be had: it is running, not due, ruled out, or its files are gone.
Plan plan_runs(const RunBook& book, const std::vector<RunKey>& runs, PlanOptions options = {});
// The replays that put a finished run's output back.
Plan plan_replay(const World& world, RunKey key);
// The replays around a run that goes ahead in any case: of its inputs, and of the later dates that it undoes.
Plan plan_around(const RunBook& book, RunKey key);
void carry_out(RunBook& book, const Plan& plan, const RunOptions& options);

// These runs, and the done and failed runs that were built on them, however indirectly.
std::vector<RunKey> with_downstream(const World& world, std::vector<RunKey> runs);

}  // namespace etl
