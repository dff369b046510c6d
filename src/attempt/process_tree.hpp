#pragma once

#include <sys/types.h>

#include <string>

namespace etl {

// Which processes belong to an attempt. Any one of these makes a process part of it.
struct TreeMarks {
  pid_t ancestor = 0;  // its descendants, not itself
  pid_t session = 0;
  std::string environment;  // NAME=value, for those that left the session and lost their parent
};

// Signals each live process of the tree, and returns how many there were. Repeat until none is left, for one may fork.
// A process whose environment cannot be seen just now is counted, but not signalled.
int signal_tree(const TreeMarks& marks, int signal);

}  // namespace etl
