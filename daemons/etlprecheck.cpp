#include "dry_load/dry_load.hpp"

int main() { return etl::data::etlprecheck_main(); }
