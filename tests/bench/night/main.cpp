// Times the control plane through the real programs, with durability on. docs/performance.md has the figures.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "base/text.hpp"
#include "measure.hpp"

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

}  // namespace etl::bench

int main(int argc, char** argv) {
  using namespace etl::bench;
  const std::map<std::string, void (*)()> benchmarks{
      {"dispatch", compare_with_make},    {"idle", measure_idle},   {"latency", measure_latency},
      {"drop", measure_drop_to_complete}, {"burst", measure_burst}, {"large", measure_large_site}};
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  if (!std::ranges::all_of(chosen, [&](const std::string& name) { return benchmarks.contains(name); })) {
    fmt::print(stderr, "usage: night_bench [dispatch] [idle] [latency] [drop] [burst] [large]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto& [name, run] : benchmarks) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) run();
  }
}
