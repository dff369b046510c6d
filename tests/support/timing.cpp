#include "support/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

namespace etl::bench {

double seconds_of(const std::function<void()>& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

int run_main(int argc, char** argv, const char* usage, const std::function<void(Words)>& run) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::logic_error&) {
    std::fprintf(stderr, "usage: %s\n", usage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace etl::bench
