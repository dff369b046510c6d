#include "support/eventually.hpp"

#include <chrono>
#include <thread>

namespace etl::test {

bool eventually(const std::function<bool()>& condition, Millis limit) {
  const Millis deadline = steady_clock() + limit;
  while (!condition()) {
    if (steady_clock() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace etl::test
