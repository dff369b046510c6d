#include "agent/change_feed.hpp"

namespace etl {
namespace {

constexpr Millis kBetweenLooks = kSecond / 4;
constexpr Millis kLongestWait = 25 * kSecond;

}  // namespace

ChangeFeed::ChangeFeed(EventLoop& loop, Desk& desk) : desk_(desk), timer_(loop, [this] { look(); }) {}

void ChangeFeed::wait(std::int64_t known, Tell tell) {
  waiters_.push_back({known, steady_clock() + kLongestWait, std::move(tell)});
  look_again();
}

void ChangeFeed::look_again() {
  if (!waiters_.empty() && !looking_) timer_.ring_within(looked_ + kBetweenLooks - steady_clock());
}

void ChangeFeed::look() {
  looking_ = true;
  desk_.readers.run([this] {
    std::int64_t data_version = -1;
    try {
      if (!store_) store_ = desk_.open_store();
      data_version = store_->number("PRAGMA data_version");
    } catch (const StoreError&) {
      // It counts as a change, and the clients' own requests will show the error.
      store_.reset();
    }
    return [this, data_version] { take(data_version); };
  });
}

void ChangeFeed::take(std::int64_t data_version) {
  looking_ = false;
  looked_ = steady_clock();
  if (std::exchange(data_version_, data_version) != data_version) ++version_;
  for (Waiter& waiter : std::exchange(waiters_, {})) {
    waiter.known != version_ || waiter.until <= looked_ ? waiter.tell(version_) : waiters_.push_back(std::move(waiter));
  }
  look_again();
}

}  // namespace etl
