#include "model/job.hpp"

#include <algorithm>

namespace etl {

int Job::expected_deliveries() const {
  int count = 0;
  for (const Source& each : sources) count += each.optional ? 0 : each.parts;
  return count;
}

const Source* Job::source(std::string_view source_name) const {
  const auto found = std::ranges::find(sources, source_name, &Source::name);
  return found == sources.end() ? nullptr : &*found;
}

bool Job::loads_overwrite() const {
  const auto loads = [](const Step& step) { return step.plugin == "load"; };
  return std::ranges::any_of(steps, loads) && std::ranges::all_of(steps, [&](const Step& step) {
           return !loads(step) || step.mode == "replace" || step.mode == "snapshot";
         });
}

bool Job::steps_count_records() const { return std::ranges::any_of(steps, &Step::counts_records); }

bool Job::only_accumulates() const {
  return accumulates() && !steps.empty() && std::ranges::all_of(steps, [](const Step& step) {
           return step.mode == "upsert" && step.going_back.undoes_later_dates;
         });
}

}  // namespace etl
