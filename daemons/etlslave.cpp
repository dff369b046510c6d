#include "runner/slave.hpp"

int main(int argc, char** argv) { return etl::run_slave(argc, argv); }
