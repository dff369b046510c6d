#pragma once

#include <functional>
#include <string>
#include <vector>

namespace etl::bench {

double seconds_of(const std::function<void()>& work);
inline double millis_of(const std::function<void()>& work) { return 1000 * seconds_of(work); }
double median(std::vector<double> values);

using Words = std::vector<std::string>;
// A benchmark's main. `run` gets the arguments; a std::logic_error from it means that they are wrong.
int run_main(int argc, char** argv, const char* usage, const std::function<void(Words)>& run);

}  // namespace etl::bench
