#include "teradata/tool.hpp"

int main(int argc, char** argv) { return etl::data::teradata_tool_main(argc, argv); }
