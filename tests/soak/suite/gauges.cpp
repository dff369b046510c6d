#include "soak/suite/gauges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl::test {
namespace {

struct Noise {
  int percent = 0;
  std::int64_t plus = 0;
};

Noise noise_of(const std::string& gauge) {
  // The agent starts threads as it needs them, and each has the store open while it works.
  if (gauge == "threads etlagent" || gauge == "descriptors etlagent") return {0, 8};
  // SQLite folds its log in at 4 MB, but not past a reader.
  if (gauge == "KB var/store.db-wal") return {25, 4096};
  static const std::map<std::string_view, Noise> kByUnit{
      {"memory-KB", {10, 768}}, {"descriptors", {0, 1}}, {"threads", {0, 0}}, {"cpu-ms", {100, 100}},
      {"rows", {25, 20}},       {"entries", {25, 20}},   {"KB", {25, 64}}};
  return kByUnit.at(split_words(gauge)[0]);
}

std::int64_t status_figure(const std::string& status, const char* label) {
  return parse_integer(split_words(std::string_view(status).substr(status.find(label))).at(1)).value();
}

std::int64_t kilobytes(const fs::path& file) {
  std::error_code gone;
  const std::uintmax_t bytes = fs::file_size(file, gone);
  return gone ? 0 : static_cast<std::int64_t>(bytes / 1024);
}

void gauge_tables(Gauges& gauges, const Database& database, const char* pattern) {
  for (Query table = database.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB ?", pattern);
       table.next();)
    gauges["rows " + table.text(0)] = database.number("SELECT count(*) FROM " + table.text(0));
}

// Entries count towards the folder at the top of the home, or of DATA.
void gauge_folders(Gauges& gauges, const Home& home) {
  for (const fs::path& parent : {home.root(), home.root() / "DATA"}) {
    for (const fs::directory_entry& folder : fs::directory_iterator(parent)) {
      if (!folder.is_directory() || folder.path().filename() == "DATA") continue;
      gauges["entries " + folder.path().lexically_relative(home.root()).native()] =
          std::distance(fs::recursive_directory_iterator(folder), {});
    }
  }
  for (const fs::directory_entry& log : fs::directory_iterator(home.log()))
    gauges["KB daemons' logs"] += kilobytes(log);
  for (const char* file : {"var/store.db", "var/store.db-wal"})
    gauges[fmt::format("KB {}", file)] = kilobytes(home.root() / file);
}

std::vector<std::int64_t> sorted_values(std::span<const Gauges> samples, const std::string& gauge) {
  std::vector<std::int64_t> values;
  for (const Gauges& sample : samples) values.push_back(sample.contains(gauge) ? sample.at(gauge) : 0);
  std::ranges::sort(values);
  return values;
}

}  // namespace

void gauge_process(Gauges& gauges, const std::string& name, int pid) {
  const fs::path proc = fmt::format("/proc/{}", pid);
  const std::string status = read_file(proc / "status");
  gauges["memory-KB " + name] = status_figure(status, "RssAnon:") + status_figure(status, "VmSwap:");
  gauges["threads " + name] = status_figure(status, "Threads:");
  gauges["descriptors " + name] = std::distance(fs::directory_iterator(proc / "fd"), {});
}

void gauge_home(Gauges& gauges, const Home& home, const Database& store) {
  gauge_tables(gauges, store, "*");
  gauge_tables(gauges, Database(home.warehouse_file(), Database::Access::Write), "etl_*");
  gauge_folders(gauges, home);
}

std::int64_t processor_millis(int pid) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", pid));
  const auto fields = split_words(std::string_view(stat).substr(stat.rfind(')') + 1));
  // User and system time, in hundredths of a second.
  return 10 * (parse_integer(fields.at(11)).value() + parse_integer(fields.at(12)).value());
}

std::map<std::string, Trend> trends(std::span<const Gauges> samples) {
  const std::size_t third = (samples.size() + 2) / 3;
  std::map<std::string, Trend> all;
  for (const auto& entry : samples.back()) {
    Trend& trend = all[entry.first];
    trend.early = sorted_values(samples.first(third), entry.first).back();
    trend.late = sorted_values(samples.last(third), entry.first).at((third - 1) / 2);
    const Noise noise = noise_of(entry.first);
    trend.grows = trend.late > trend.early + trend.early * noise.percent / 100 + noise.plus;
  }
  return all;
}

}  // namespace etl::test
