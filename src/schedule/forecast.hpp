#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schedule/state.hpp"

namespace etl {

struct Prediction {
  RunKey key;
  Instant start = 0;
  Instant finish = 0;
  std::optional<std::size_t> after;  // the prediction whose finish let this one start
  std::string assumption;            // what must happen that the scheduler cannot bring about
  bool held_up = false;              // this run or one before it is overdue for such a thing
};

// Whether the run is unfinished, or will be created if nothing fails.
bool is_to_come(const World& world, RunKey key);

// Plays a date's runs, and the earlier ones they wait for, through the slots and pools with each job's usual duration.
// Whatever is failed, held or late is taken to be put right now, so the result is the earliest that can be hoped for.
std::vector<Prediction> forecast(const World& world, int slots, Date date);

// The runs that decide when `last` finishes, first to last.
std::vector<std::size_t> critical_path(const std::vector<Prediction>& predictions, std::size_t last);

}  // namespace etl
