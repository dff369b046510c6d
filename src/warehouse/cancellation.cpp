#include "warehouse/cancellation.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/error.hpp"

namespace etl::data {
namespace {

struct State {
  std::atomic<bool> signalled = false;
  std::atomic<int> shields = 0;
  sem_t wake{};
  std::mutex mutex;
  std::list<std::function<void()>> interrupts;
};

// Never destroyed, as the watcher outlives main.
State& state() {
  static auto* const only = new State;
  return *only;
}

void on_signal(int /*number*/) {
  state().signalled = true;
  ::sem_post(&state().wake);
}

[[noreturn]] void watch() {
  while (!state().signalled) ::sem_wait(&state().wake);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const std::lock_guard lock(state().mutex);
    if (!is_cancelled()) continue;
    for (const auto& interrupt : state().interrupts) interrupt();
  }
}

}  // namespace

void cancel_on_signals() {
  ::sem_init(&state().wake, 0, 0);
  std::thread(watch).detach();
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGTERM, &action, nullptr);
  action.sa_flags |= static_cast<int>(SA_RESETHAND);  // a second Ctrl-C does not wait
  ::sigaction(SIGINT, &action, nullptr);
}

bool is_cancelled() { return state().signalled && state().shields == 0; }

void throw_if_cancelled() {
  if (is_cancelled()) fail("cancelled");
}

Interruptible::Interruptible(std::function<void()> interrupt) {
  throw_if_cancelled();
  const std::lock_guard lock(state().mutex);
  entry_ = state().interrupts.insert(state().interrupts.end(), std::move(interrupt));
}

Interruptible::~Interruptible() {
  const std::lock_guard lock(state().mutex);
  state().interrupts.erase(entry_);
}

Uninterrupted::Uninterrupted() {
  const std::lock_guard lock(state().mutex);
  ++state().shields;
}

Uninterrupted::~Uninterrupted() { --state().shields; }

}  // namespace etl::data
