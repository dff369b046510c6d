#include "agent/request_rate.hpp"

#include <algorithm>

#include "base/time.hpp"

namespace etl {

void RequestRate::count(const Caller& caller) {
  constexpr double kBurstSeconds = 10;
  const double now = static_cast<double>(steady_clock()) / kSecond;
  const std::string key = caller.name + " " + caller.via;
  const std::lock_guard lock(mutex_);
  if (!paid_until_.contains(key)) std::erase_if(paid_until_, [&](const auto& entry) { return entry.second < now; });
  double& paid = paid_until_[key];
  if (paid >= now + kBurstSeconds)
    throw TooManyRequests(fmt::format("{} asks more often than the limit of {} a second", caller.name, per_second_));
  paid = std::max(paid, now) + 1.0 / per_second_;
}

}  // namespace etl
