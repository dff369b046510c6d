#include "ipc/instance_lock.hpp"

#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "base/process.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

// A killed daemon keeps its lock until its last thread has come out of the kernel.
TEST(InstanceLock, AHolderThatIsDyingIsNotReadyAndIsWaitedFor) {
  const TempFolder folder;
  const Home home(folder.path());
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Fd reading(ends[0]);
  Fd writing(ends[1]);
  const auto await_word = [file = reading.get()] {
    char word = 0;
    return ::read(file, &word, 1);
  };
  const pid_t holder = ::fork();
  if (holder == 0) {
    writing = Fd();
    InstanceLock lock(home, "etlrecv");
    lock.announce_ready();
    await_word();
    std::thread([await_word] { await_word(), ::_exit(0); }).detach();
    ::syscall(SYS_exit, 0);
  }
  ASSERT_TRUE(eventually([&] { return InstanceLock::ready_holder(home, "etlrecv") == holder; }));
  write_all(writing.get(), "x", "the pipe");
  EXPECT_TRUE(eventually([&] { return !InstanceLock::ready_holder(home, "etlrecv"); }));
  EXPECT_TRUE(InstanceLock::is_held(home, "etlrecv"));

  std::future<void> successor = std::async([&] { InstanceLock(home, "etlrecv"); });
  // Longer than it waits for one that is alive.
  EXPECT_EQ(successor.wait_for(std::chrono::milliseconds(1500)), std::future_status::timeout);
  writing = Fd();
  EXPECT_NO_THROW(successor.get());
  wait_for(holder);
}

}  // namespace
}  // namespace etl::test
