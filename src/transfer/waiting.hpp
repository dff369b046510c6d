#pragma once

#include <functional>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace etl::transfer {

inline constexpr Millis kForever = -1;

// All of these throw as soon as the step is cancelled.
void pause_for(Millis span);
// Asks at once, then again after each pause, and a last time at the limit. False if the answer was always no.
bool wait_until(const std::function<bool()>& ready, Millis every, Millis limit);

// Tells whether files are still being written.
class Stillness {
 public:
  // Whether these are the same files, with the same sizes and times, as at each call for at least `span`.
  bool holds(const std::vector<fs::path>& files, Millis span);

 private:
  std::string state_;
  Millis since_ = 0;
};

}  // namespace etl::transfer
