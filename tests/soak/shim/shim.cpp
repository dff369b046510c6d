// Preloaded into the real programs, so that a test can let hours pass at once. libfaketime would not do: it wakes no
// timer that is already set, and it reads a file at each call to follow a clock that jumps.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "soak/shim/shift.hpp"

namespace {

using etl::test::ClockShift;

const ClockShift* map_shift() {
  const char* path = std::getenv(etl::test::kShiftVariable);
  if (path == nullptr) return nullptr;
  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  const void* memory = ::mmap(nullptr, sizeof(ClockShift), PROT_READ, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) std::abort();
  ::close(file);
  return static_cast<const ClockShift*>(memory);
}

const ClockShift* const shift = map_shift();

std::int64_t shift_of(clockid_t clock) {
  if (shift == nullptr) return 0;
  return clock == CLOCK_REALTIME ? shift->wall.load() : clock == CLOCK_MONOTONIC ? shift->steady.load() : 0;
}

template <typename Function>
Function* next_named(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones.
extern "C" {

int clock_gettime(clockid_t clock, timespec* now) noexcept {
  static auto* const next = next_named<int(clockid_t, timespec*)>("clock_gettime");
  const int result = next(clock, now);
  if (result == 0) now->tv_sec += shift_of(clock);
  return result;
}

time_t time(time_t* copy) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (copy != nullptr) *copy = now.tv_sec;
  return now.tv_sec;
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
  static auto* const next =
      next_named<int(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*)>("pthread_cond_clockwait");
  const timespec unshifted{until->tv_sec - shift_of(clock), until->tv_nsec};
  return next(condition, mutex, clock, &unshifted);
}

// Asio looks at the clock whenever this rings, and sets it again if no timer is due.
int timerfd_settime(int timer, int flags, const itimerspec* wanted, itimerspec* old) noexcept {
  static auto* const next = next_named<int(int, int, const itimerspec*, itimerspec*)>("timerfd_settime");
  constexpr itimerspec kSoon{.it_value = {0, 25'000'000}};
  const bool later = flags == 0 && (wanted->it_value.tv_sec > 0 || wanted->it_value.tv_nsec > kSoon.it_value.tv_nsec);
  return next(timer, flags, later ? &kSoon : wanted, old);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
