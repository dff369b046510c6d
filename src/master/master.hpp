#pragma once

namespace etl {

int run_master(int argc, char** argv);

}  // namespace etl
