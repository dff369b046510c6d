#include "transfer/waiting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "warehouse/cancellation.hpp"

namespace etl::transfer {

void pause_for(Millis span) {
  constexpr Millis kLongestNap = 50;
  const Millis end = steady_clock() + span;
  for (data::throw_if_cancelled(); steady_clock() < end; data::throw_if_cancelled())
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(kLongestNap, end - steady_clock())));
}

bool wait_until(const std::function<bool()>& ready, Millis every, Millis limit) {
  const Millis end = steady_clock() + limit;
  while (!ready()) {
    const Millis left = limit == kForever ? every : end - steady_clock();
    if (limit != kForever && left <= 0) return false;
    pause_for(std::min(every, left));
  }
  return true;
}

bool Stillness::holds(const std::vector<fs::path>& files, Millis span) {
  std::string state;
  for (const fs::path& file : files) {
    std::error_code gone;
    state += fmt::format("{} {} {}\n", file.native(), fs::file_size(file, gone),
                         fs::last_write_time(file, gone).time_since_epoch().count());
  }
  if (state != state_) since_ = steady_clock();
  state_ = std::move(state);
  return steady_clock() - since_ >= span;
}

}  // namespace etl::transfer
