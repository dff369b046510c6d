#include "schedule/state.hpp"

#include <algorithm>
#include <array>

namespace etl {

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 6> kNames{"waiting", "running", "done", "failed", "skipped", "absent"};
  return kNames.at(static_cast<std::size_t>(status));
}

const Part* Run::next_part() const {
  const auto found = std::ranges::find(parts, false, &Part::processed);
  return found == parts.end() ? nullptr : &*found;
}

Status JobState::status(Date date) const {
  if (done.contains(date)) return Status::Done;
  if (skipped.contains(date)) return Status::Skipped;
  const Run* found = run(date);
  return found != nullptr ? found->status : Status::Absent;
}

const Run* JobState::run(Date date) const {
  const auto found = open.find(date);
  return found == open.end() ? nullptr : &found->second;
}

}  // namespace etl
