#include "master/master.hpp"

int main(int argc, char** argv) { return etl::run_master(argc, argv); }
