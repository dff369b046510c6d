#include "kettle_commands/launcher.hpp"

int main(int argc, char** argv) { return etl::kettle::launch(etl::kettle::Tool::Pan, argc, argv); }
