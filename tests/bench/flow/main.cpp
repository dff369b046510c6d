// Measures flows beside DuckDB and Miller.

#include <unistd.h>

#include <fstream>

#include "base/text.hpp"
#include "bench/load/site.hpp"
#include "source_dir.hpp"

namespace {

using namespace etl;
using namespace etl::bench;

constexpr const char* kUsage = R"(flow_bench [--rows N] [--no-miller] [MEASURE...]
  MEASURE is group, lookup, sort, kettle or memory (default: the first four). duckdb and mlr must be on PATH.)";

// One job, as each contender writes it. The flows are the files NAME.json and NAME.ktr beside this one.
struct Task {
  std::string name;
  std::string sql;
  std::string miller;
  bool ordered = false;
};

const std::vector<Task> kTasks{
    {"group",
     "SELECT city, call_type, count(*), sum(duration), sum(fee) FROM calls WHERE duration > 60 AND roam_flag = 'N' "
     "GROUP BY ALL",
     R"(filter 'is_not_empty($duration) && $duration > 60 && $roam_flag == "N"' then stats1 -a count,sum -f duration,fee )"
     "-g city,call_type then cut -x -f fee_count then put '$fee_sum = fmtnum($fee_sum, \"%.2f\")'"},
    {"lookup", "SELECT cdr_id, caller, fee, site, zone FROM calls LEFT JOIN cells USING (cell_id)",
     "join --ur --no-implicit-csv-header -j cell_id -f cells.dat then unsparsify -f site,zone then cut -o -f "
     "cdr_id,caller,fee,site,zone"},
    {"sort", "SELECT * FROM calls ORDER BY caller, cdr_id", "sort -f caller -n cdr_id", true}};

class Bench {
 public:
  explicit Bench(std::int64_t rows) {
    write_sample(call_records(), folder_.path() / "calls.dat", "utf-8", rows);
    std::string cells = "cell_id|site|zone\n";
    for (int cell = 0; cell < 65536; ++cell)
      cells += fmt::format("{}|site-{:05}|{}\n", cell, cell * 7919 % 65536, cell % 97);
    write_file(folder_.path() / "cells.dat", cells);
    fs::copy(fs::path(ETL_SOURCE_DIR) / "tests/bench/flow", folder_.path());
  }

  Contender flow(const Task& task, const std::string& ending, const std::string& memory = "256MB") const {
    return contender(
        "etlctl flow run " + task.name + ending, task,
        {(install_prefix() / "bin/etlctl").native(), "flow", "run", task.name + ending, "--memory", memory});
  }

  Contender duckdb(const Task& task) const {
    std::vector<std::string> columns;
    for (const std::string& column : call_records().columns) {
      const auto words = split_words(column);
      columns.push_back(fmt::format("{}: '{}'", words[0], words[1]));
    }
    const std::string sql = fmt::format(
        "CREATE VIEW calls AS FROM read_csv('calls.dat', delim = '|', quote = '', header = false, auto_detect = false, "
        "columns = {{{}}}); CREATE VIEW cells AS FROM read_csv('cells.dat', delim = '|', header = true, "
        "auto_detect = false, columns = {{cell_id: 'INT', site: 'VARCHAR', zone: 'INT'}}); "
        "COPY ({}) TO 'out.dat' (FORMAT csv, DELIMITER '|', HEADER false)",
        join(columns, ", "), task.sql);
    return contender("duckdb", task, {"duckdb", "-c", sql});
  }

  Contender miller(const Task& task) const {
    std::vector<std::string> names;
    for (const std::string& column : call_records().columns) names.emplace_back(split_words(column)[0]);
    Contender miller =
        contender("mlr", task,
                  {"sh", "-c",
                   fmt::format("exec mlr --csv --fs '|' --implicit-csv-header --headerless-csv-output label {} then {} "
                               "calls.dat >out.dat",
                               join(names, ","), task.miller)});
    miller.once = true;
    return miller;
  }

 private:
  // Each starts with no output file and nothing waiting for the disk. What it wrote is summed up before the next runs.
  Contender contender(const std::string& name, const Task& task, const std::vector<std::string>& argv) const {
    auto digest = std::make_shared<std::string>();
    const fs::path output = folder_.path() / "out.dat";
    return {name,
            [output](int /*round*/) {
              fs::remove(output);
              ::sync();
            },
            [=, this](int round) {
              const Cost cost = timed({.argv = argv, .folder = folder_.path()});
              if (round == 0) *digest = digest_of(output, task.ordered);
              return cost;
            },
            [digest] { return *digest; }};
  }

  static std::string digest_of(const fs::path& path, bool ordered) {
    std::ifstream file(path);
    std::size_t sum = 0;
    std::size_t lines = 0;
    for (std::string line; std::getline(file, line); ++lines)
      sum = sum * (ordered ? 31 : 1) + std::hash<std::string>()(line);
    return fmt::format("{} lines that hash to {:x}", lines, sum);
  }

  test::TempFolder folder_;
};

void run(std::vector<std::string> words) {
  std::int64_t rows = 2'000'000;
  if (!words.empty() && words[0] == "--rows") {
    rows = std::stoll(words.at(1));
    words.erase(words.begin(), words.begin() + 2);
  }
  const bool with_miller = std::erase(words, "--no-miller") == 0;
  if (words.empty()) words = {"group", "lookup", "sort", "kettle"};
  if (std::erase(words, "memory") > 0) {
    const Bench large(10 * rows);
    std::vector<Contender> both{large.duckdb(kTasks[2]), large.flow(kTasks[2], ".json")};
    for (Contender& each : both) each.once = true;
    compare(fmt::format("sort, {} rows, 256 MB", 10 * rows), both);
  }
  if (words.empty()) return;
  const Bench bench(rows);
  for (const std::string& word : words) {
    for (const Task& task : kTasks) {
      const std::string title = fmt::format("{}, {} rows", task.name, rows);
      if (word == "kettle") compare(title, {bench.flow(task, ".json"), bench.flow(task, ".ktr")});
      if (word != task.name) continue;
      std::vector<Contender> contenders{bench.duckdb(task), bench.flow(task, ".json")};
      if (with_miller) contenders.insert(contenders.begin(), bench.miller(task));
      compare(title, contenders);
    }
  }
}

}  // namespace

int main(int argc, char** argv) { return run_main(argc, argv, kUsage, run); }
