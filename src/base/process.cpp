#include "base/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/script_file.hpp"

namespace etl {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    // What systemd tells a service is not for its children, who would take themselves for the service.
    const bool of_service = name == "NOTIFY_SOCKET" || name == "WATCHDOG_USEC" || name == "WATCHDOG_PID";
    if (!of_service && !added.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

// The output is held in memory, which a program that prints without end would use up.
void watch_output(pid_t pid, const std::string& program, const Fd& out, const Fd& err) {
  constexpr off_t kLongestOutput = off_t{256} << 20;
  constexpr int kGlance = 20;
  const Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  const auto too_long = [](const Fd& file) {
    struct stat status{};
    return ::fstat(file.get(), &status) == 0 && status.st_size > kLongestOutput;
  };
  for (pollfd ended{.fd = process.get(), .events = POLLIN}; !too_long(out) && !too_long(err);) {
    if (!process || ::poll(&ended, 1, kGlance) > 0) return;
  }
  // Its children may hold the files too.
  for (const Fd* file : {&out, &err}) ::fcntl(file->get(), F_ADD_SEALS, F_SEAL_GROW);
  ::kill(pid, SIGKILL);
  wait_for(pid);
  fail("{} printed more than the limit of {} MiB", program, kLongestOutput >> 20);
}

}  // namespace

pid_t spawn(const Launch& launch) {
  // Copies above the child's numbers, so that one dup2 cannot overwrite the source of the next.
  std::vector<Fd> copies;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [theirs, ours] : launch.descriptors) {
    copies.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, launch.descriptors.rbegin()->first + 1));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }
  posix_spawn_file_actions_addclosefrom_np(
      &actions, std::max(3, launch.descriptors.empty() ? 0 : launch.descriptors.rbegin()->first + 1));
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                           (launch.new_session ? POSIX_SPAWN_SETSID : 0)));

  const std::vector<std::string> environment = environment_with(launch.environment);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, launch.argv.at(0).c_str(), &actions, &attributes,
                                   c_strings(launch.argv).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if ((error == ENOENT || error == ENOEXEC) && launch.argv[0].find('/') != std::string::npos)
    require_unix_script(launch.folder / launch.argv[0]);
  if (error != 0) throw_system_error(error, "cannot start " + launch.argv[0]);
  return pid;
}

int wait_for(pid_t pid) {
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) fail_errno("cannot wait for process {}", pid);
  }
  return status;
}

std::string describe_exit(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

Fd memory_file(std::string_view content) {
  Fd file(::memfd_create("etlauto", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file) fail_errno("cannot create a file in memory");
  write_all(file.get(), content, "memory");
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string read_memory_file(const Fd& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get(), "memory");
}

Finished run_program(Launch launch, std::string_view input) {
  const Fd in = memory_file(input);
  const Fd out = memory_file();
  const Fd err = memory_file();
  launch.descriptors.insert({{0, in.get()}, {1, out.get()}, {2, err.get()}});
  const pid_t pid = spawn(launch);
  watch_output(pid, launch.argv[0], out, err);
  const int status = wait_for(pid);
  const int exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return {status, exit_code, read_memory_file(out), read_memory_file(err)};
}

fs::path install_prefix() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return folder.native().ends_with("/lib/etlauto") ? folder.parent_path().parent_path() : folder.parent_path();
}

}  // namespace etl
