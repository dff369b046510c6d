#include "intake/receiver.hpp"

int main(int argc, char** argv) { return etl::run_receiver(argc, argv); }
