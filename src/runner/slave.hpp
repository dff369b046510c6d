#pragma once

namespace etl {

// Runs the attempt whose work order is on standard input and whose journal is descriptor 3. Returns the exit code.
int run_slave(int argc, char** argv);

}  // namespace etl
