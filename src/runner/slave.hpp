#pragma once

#include <string_view>

namespace etl {

class JournalWriter;
struct WorkOrder;

// Runs the steps and ends the journal. `place` goes into the log. Returns the exit code.
int run_attempt(WorkOrder order, JournalWriter& journal, std::string_view place = {});

// Runs the attempt whose work order is on standard input and whose journal is descriptor 3, or else the one in
// the shared folder that the arguments name. Returns the exit code.
int run_slave(int argc, char** argv);

}  // namespace etl
