// Preloaded into the real programs, so that a test can halt one just before or after any call that makes something
// durable or starts a process. The product has no hook for this.

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "crash/shim/board.hpp"

namespace {

using etl::test::Board;
using etl::test::Sabotage;

Board* map_board() {
  const char* path = std::getenv(etl::test::kBoardVariable);
  const char* name = program_invocation_short_name;
  // etlctl is the test's own hand, and a step's command is not the product.
  if (path == nullptr || std::strncmp(name, "etl", 3) != 0 || std::strcmp(name, "etlctl") == 0) return nullptr;
  const int file = ::open(path, O_RDWR | O_CLOEXEC);
  void* memory = ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) std::abort();
  ::close(file);
  return static_cast<Board*>(memory);
}

Board* const board = map_board();

bool sabotaged(Sabotage sabotage) { return board != nullptr && board->sabotage == sabotage; }

void pass(const char* side, const char* call) {
  if (board == nullptr) return;
  const int error = errno;
  Board::Point point{};
  std::snprintf(point.data(), point.size(), "%s %s %s", program_invocation_short_name, side, call);
  if (const unsigned index = board->passed++; index < board->trace.size()) board->trace[index] = point;
  if (board->countdown > 0 && point == board->wanted && board->countdown.fetch_sub(1) == 1) {
    for (board->halted = ::getpid(); board->halted == ::getpid();) ::usleep(200);
  }
  errno = error;
}

template <typename Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

template <typename... Arguments>
int watched(const char* name, Arguments... arguments) {
  pass("before", name);
  const bool dropped = sabotaged(Sabotage::DropSyncs) && std::strstr(name, "sync") != nullptr;
  const int result = dropped ? 0 : real<int(Arguments...)>(name)(arguments...);
  pass("after", name);
  return result;
}

ssize_t noting_refusal(ssize_t result) {
  if (result < 0 && errno == ENOSPC && board != nullptr) ++board->refused_writes;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones.
extern "C" {

int fsync(int file) { return watched("fsync", file); }
int fdatasync(int file) { return watched("fdatasync", file); }
int syncfs(int file) noexcept { return watched("syncfs", file); }
int rename(const char* from, const char* to) noexcept { return watched("rename", from, to); }
// Removing its journal is how the embedded warehouse commits.
int unlink(const char* path) noexcept { return watched("unlink", path); }

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  if (sabotaged(Sabotage::RenameByLinking) && std::strstr(to, "/complete/") != nullptr) return ::link(from, to);
  return watched("renameat2", from_folder, from, to_folder, to, flags);
}

int posix_spawnp(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* argv, char* const* environment) {
  return watched("posix_spawnp", pid, file, actions, attributes, argv, environment);
}

int kill(pid_t pid, int signal) noexcept {
  if (!sabotaged(Sabotage::DropSignals)) return real<int(pid_t, int)>("kill")(pid, signal);
  errno = ESRCH;
  return -1;
}

ssize_t write(int file, const void* bytes, size_t count) {
  static auto* const next = real<decltype(::write)>("write");
  return noting_refusal(next(file, bytes, count));
}

ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t offset) {
  static auto* const next = real<decltype(::pwrite64)>("pwrite64");
  return noting_refusal(next(file, bytes, count, offset));
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
