#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace etl {

struct Launch {
  std::vector<std::string> argv;                   // argv[0] is looked up on PATH
  std::map<std::string, std::string> environment;  // added to ours
  std::map<int, int> descriptors;                  // the child's number, from ours
  fs::path folder;                                 // empty keeps ours
  bool new_session = false;
};

// Starts a program with default signal handling. No shell is involved.
pid_t spawn(const Launch& launch);
// Returns the status as waitpid gives it.
int wait_for(pid_t pid);
// "exited with code 3", "was killed by signal 11 (Segmentation fault)".
std::string describe_exit(int status);

// An anonymous file holding `content`, positioned at its start.
Fd memory_file(std::string_view content = {});
// All that has been written to a memory file.
std::string read_memory_file(const Fd& file);

struct Finished {
  int status = 0;
  int exit_code = 0;  // 128 + the signal, if it was killed
  std::string out;
  std::string err;
};
Finished run_program(Launch launch, std::string_view input = {});

// The folder that holds bin/ and lib/etlauto/, found from the running program.
fs::path install_prefix();

}  // namespace etl
