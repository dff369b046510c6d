// Times the control plane through the real programs, with durability on.

#include <map>

#include "measure.hpp"

int main(int argc, char** argv) {
  using namespace etl::bench;
  return run_main(argc, argv, "night_bench dispatch|idle|latency|drop|burst|large|huge ...", [](const Words& chosen) {
    const std::map<std::string, void (*)()> benchmarks{
        {"dispatch", compare_with_make},    {"idle", measure_idle},   {"latency", measure_latency},
        {"drop", measure_drop_to_complete}, {"burst", measure_burst}, {"large", measure_large_site},
        {"huge", measure_huge_site}};
    if (chosen.empty()) throw std::invalid_argument("no measure");
    for (const std::string& name : chosen) benchmarks.at(name)();
  });
}
