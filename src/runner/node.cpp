#include "runner/node.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>

#include "attempt/journal.hpp"
#include "attempt/work_order.hpp"
#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "runner/slave.hpp"
#include "runner/supervisor.hpp"
#include "step/shared_files.hpp"

namespace etl {
namespace {

std::string node_name() { return environment_value("SLURMD_NODENAME", host_name()); }

void await_file(const fs::path& path, Millis deadline, const std::function<bool()>& is_there) {
  for (Millis pause = 10;; pause = std::min(2 * pause, kSecond)) {
    look_afresh(path.parent_path().parent_path());
    look_afresh(path.parent_path());
    if (is_there()) return;
    if (steady_clock() >= deadline) {
      fail("node {} does not see {} as the master does; DATA, APP and LOG must be shared, under the same paths",
           node_name(), escape_bytes(path.native()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
  }
}

// Names in `process` are reused, so a host's cache may still show the file of the day before.
void await_delivery(const WorkOrder& order, Millis deadline) {
  for (const auto& stamp : order.stamps) {
    const fs::path path = unescape_bytes(stamp.first);
    await_file(path, deadline, [&] { return stamp_of(path) == stamp.second; });
  }
}

void enter_home(const WorkOrder& order) {
  if (::chdir(order.home.c_str()) != 0) fail_errno("node {} cannot enter the home {}", node_name(), order.home);
  // Otherwise the log would be made on the node's own disk, where nobody looks.
  const fs::path logs = fs::path(order.home) / "LOG";
  if (!fs::is_directory(logs)) fail("node {} has no {}; DATA, APP and LOG must be shared", node_name(), logs.native());
  for (const auto& [name, value] : order.environment) ::setenv(name.c_str(), unescape_bytes(value).c_str(), 1);
}

// Seen by both sides of a later fork.
std::atomic<bool>& shared_flag() {
  void* page = ::mmap(nullptr, sizeof(std::atomic<bool>), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) fail_errno("cannot start the slave");
  return *new (page) std::atomic<bool>(false);
}

bool begins_idempotent_step(const WorkOrder& order, const std::string& record) {
  Journal journal;
  journal.add(record);
  if (journal.current.is_null()) return false;
  if (!order.scripts.empty()) return order.scripts_idempotent;
  const auto step = std::ranges::find(order.steps, journal.current["number"].get<int>(), &OrderedStep::number);
  return step != order.steps.end() && step->idempotent;
}

enum class Word : std::uint8_t { GoOn, Stop, GivenUp };

Word masters_word(const SharedFolder& folder) {
  look_afresh(folder.path());
  std::error_code unknown;
  if (!fs::exists(folder.lease(), unknown) && !holds_lease(folder.lease())) return Word::GivenUp;
  return fs::exists(folder.stop_file(), unknown) ? Word::Stop : Word::GoOn;
}

// A node that is cut off hangs on the shared folder, and cannot learn that it has been given up. An idempotent step is
// then started elsewhere, so it must have ended here by that time. Any other may as well finish.
Word await_masters_word(const SharedFolder& folder, Millis patience, const std::atomic<bool>& idempotent) {
  std::future<Word> word = std::async(std::launch::async, masters_word, folder);
  while (word.wait_for(std::chrono::milliseconds(std::max(patience, kSecond))) != std::future_status::ready) {
    if (!idempotent) continue;
    Supervisor::end_all();
    std::_Exit(1);
  }
  return word.get();
}

// Stays beside the slave as the master does for a local one. Slurm alone may lose track of a process that left its
// session, and cannot pass on `kill` while its controller is down.
int guard(pid_t slave, const sigset_t& signals, const std::function<Word()>& ask) {
  const timespec tick{1, 0};
  int status = 0;
  for (bool told = false;;) {
    const int signal = ::sigtimedwait(&signals, nullptr, &tick);
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0 && ended != slave) continue;
    if (ended == slave) break;
    const Word word = ask();
    if (word == Word::GivenUp) {
      status = SIGKILL;
      break;
    }
    const bool stop = (signal > 0 && signal != SIGCHLD) || word == Word::Stop;
    if (stop && !std::exchange(told, true)) ::kill(slave, SIGTERM);
  }
  Supervisor::end_all();
  return status == 0 ? 0 : 1;
}

}  // namespace

int run_on_node(const SharedFolder& folder, Millis file_delay) {
  const Millis deadline = steady_clock() + file_delay;
  await_file(folder.order_file(), deadline, [&] { return fs::exists(folder.order_file()); });
  const Json claim{{"node", node_name()}, {"job", environment_value("SLURM_JOB_ID")}};
  if (!folder.publish(0, dump_json(claim))) fail("the attempt has been claimed already, or given up");
  const WorkOrder order = WorkOrder::parse(read_file(folder.order_file()));
  std::atomic<bool>& idempotent = shared_flag();
  JournalWriter journal([&, number = std::size_t{1}](const std::string& line, bool) mutable {
    idempotent = begins_idempotent_step(order, line);
    if (!folder.publish(number++, line)) fail("the master has given the attempt up");
  });
  try {
    enter_home(order);
    await_delivery(order, deadline);
  } catch (const Error& error) {
    journal.end(Ending::Failed, error.what());
    return 1;
  }
  const sigset_t signals = Supervisor::take_charge();
  const pid_t slave = ::fork();
  if (slave < 0) fail_errno("cannot start the slave");
  return slave > 0 ? guard(slave, signals, [&] { return await_masters_word(folder, file_delay, idempotent); })
                   : run_attempt(order, journal,
                                 fmt::format(", on {} as Slurm job {}", node_name(), claim["job"].get<std::string>()));
}

}  // namespace etl
