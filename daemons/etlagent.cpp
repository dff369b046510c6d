#include "agent/agent.hpp"

int main(int argc, char** argv) { return etl::run_agent(argc, argv); }
