#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace etl {

// What the kernel says of a process.
struct ProcessState {
  pid_t parent = 0;
  pid_t session = 0;
  bool live = false;      // a thread of it may still write, or hold a lock
  bool dying = false;     // it has been killed, or is ending; a sync or a closing file may take long over that
  bool starting = false;  // it is between two programs, and shows no environment
};

// None if it has gone.
std::optional<ProcessState> process_state(pid_t pid);
// NAME=value, each followed by NUL. None if the process has gone, or is not ours to read.
std::optional<std::string> process_environment(pid_t pid);

}  // namespace etl
