#include "clean/cleaner.hpp"

int main(int argc, char** argv) { return etl::run_cleaner(argc, argv); }
