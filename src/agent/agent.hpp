#pragma once

namespace etl {

int run_agent(int argc, char** argv);

}  // namespace etl
