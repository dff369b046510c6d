#pragma once

namespace etl {

class JournalWriter;
struct WorkOrder;

// Runs the steps and ends the journal. Returns the exit code.
int run_attempt(WorkOrder order, JournalWriter& journal);

// Runs the attempt whose work order is on standard input and whose journal is descriptor 3. Returns the exit code.
int run_slave(int argc, char** argv);

}  // namespace etl
