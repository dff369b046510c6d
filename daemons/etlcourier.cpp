#include "courier/courier.hpp"

int main(int argc, char** argv) { return etl::courier_main(argc, argv); }
