#pragma once

namespace etl {

int run_receiver(int argc, char** argv);

}  // namespace etl
