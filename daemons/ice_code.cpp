#include "ice_code/ice_code.hpp"

int main(int argc, char** argv) { return etl::ice_code_main(argc, argv); }
