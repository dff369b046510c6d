#include "flow/operator.hpp"

#include <algorithm>

namespace etl::flow {

void Binding::require_input() const {
  if (!has_input) fail("it has no input; put it after a step, or name one with \"from\"");
}

const Schema& Binding::require_side() const {
  require_input();
  if (sides.size() != 1) fail("it needs one second input, named by \"with\"");
  return sides[0];
}

Schema Binding::reads(const data::Dataset& dataset, Schema fields) const {
  std::vector<data::Dataset>& known = context.session.trail.reads;
  if (std::ranges::find(known, dataset) == known.end()) known.push_back(dataset);
  return data::read_from(std::move(fields), dataset);
}

void Binding::writes(const data::Dataset& dataset, std::string mode, Schema columns) const {
  // A flow that a job runs again and again is noted once.
  std::vector<data::DataWrite>& known = context.session.trail.writes;
  std::erase_if(known, [&](const data::DataWrite& write) {
    return write.step == step && write.dataset == dataset &&
           data::field_names(write.columns) == data::field_names(columns);
  });
  known.push_back({dataset, std::move(mode), std::move(columns), step});
}

void Port::emit(const Chunk& result, const Chunk& input, const Faults& faults) {
  if (faults.empty()) return emit(result);
  reject(input, faults);
  emit(faults.spare(result));
}

}  // namespace etl::flow
