#include "host/step_runner.hpp"

int main(int argc, char** argv) { return etl::data::etlstep_main(argc, argv); }
