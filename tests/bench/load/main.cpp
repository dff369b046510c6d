// Measures etlctl load against each database's own tools.

#include <map>

#include "base/text.hpp"
#include "site.hpp"
#include "wrapper.hpp"

namespace {

using namespace etl;
using namespace etl::bench;

constexpr const char* kUsage = R"(load_bench sqlite|postgresql|mariadb [--rows N] [MEASURE...]
         MEASURE is load, shapes, indexed, generic, upsert, history, memory or wrapper (default: load shapes)
       load_bench generate FILE [ROWS [ENCODING]]
         writes call records (default: 2000000, gbk) and prints the definition of their table, cdr)";

constexpr std::int64_t kRows = 2'000'000;

void run(std::vector<std::string> words) {
  if (words.at(0) == "generate") {
    write_sample(call_records(), words.at(1), words.size() > 3 ? words[3] : "gbk",
                 words.size() > 2 ? std::stoll(words[2]) : kRows);
    fmt::print("{}\n", call_records().table("cdr"));
    return;
  }
  const std::map<std::string, void (*)(const Site&, std::int64_t)> measures{
      {"load", measure_load},       {"shapes", measure_shapes},  {"indexed", measure_indexed},
      {"generic", measure_generic}, {"upsert", measure_upsert},  {"history", measure_history},
      {"memory", measure_memory},   {"wrapper", measure_wrapper}};
  const bool sized = words.size() > 1 && words[1] == "--rows";
  const std::int64_t rows = sized ? std::stoll(words.at(2)) : kRows;
  std::vector<std::string> chosen(words.begin() + (sized ? 3 : 1), words.end());
  if (chosen.empty()) chosen = {"load", "shapes"};
  for (const std::string& name : chosen) {
    const auto measure = measures.at(name);
    measure(Site(words[0]), rows);
  }
}

}  // namespace

int main(int argc, char** argv) { return run_main(argc, argv, kUsage, run); }
