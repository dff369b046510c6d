#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "home/home.hpp"
#include "store/database.hpp"

namespace etl::test {

// Named by unit and subject, as "rows events" or "descriptors etlmaster".
using Gauges = std::map<std::string, std::int64_t>;

// Its private memory, descriptors and threads.
void gauge_process(Gauges& gauges, const std::string& name, int pid);
// The rows of the store's tables and of ours in the warehouse, the store's size, and what lies in each folder.
void gauge_home(Gauges& gauges, const Home& home, const Database& store);
// What it has used since it started.
std::int64_t processor_millis(int pid);

struct Trend {
  std::int64_t early = 0;  // the highest in the first third of the samples
  std::int64_t late = 0;   // the median of the last third
  bool grows = false;      // by more than its unit's noise
};
std::map<std::string, Trend> trends(std::span<const Gauges> samples);

}  // namespace etl::test
