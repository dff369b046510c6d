#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "clean/cleaner.hpp"

namespace etl {

std::vector<std::string> report_lines(const Json& report, bool dry_run) {
  const char* verb = dry_run ? "would remove" : "removed";
  std::vector<std::string> lines;
  for (const Json& folder : report["folders"]) {
    const std::int64_t kept = folder["kept"];
    lines.push_back(fmt::format("{} {} ({} bytes) of {}{}", verb, counted(folder["files"], "file"),
                                folder["bytes"].get<std::int64_t>(), folder["path"].get<std::string>(),
                                kept > 0 ? fmt::format("; {} still needed", kept) : ""));
  }
  lines.push_back(fmt::format("{} the records of {}, {} set aside and {}", verb, counted(report["runs"], "run"),
                              report["deliveries"] == 1 ? "1 delivery" : report["deliveries"].dump() + " deliveries",
                              counted(report["events"], "event")));
  if (report["ledger_rows"] > 0) lines.push_back("removed " + counted(report["ledger_rows"], "ledger row"));
  return lines;
}

int clean_once(const Invocation& invocation) {
  const bool dry_run = invocation.arguments.contains("dry_run");
  const Json report = clean_home(invocation.home(), wall_clock(), dry_run, false);
  fmt::print("{}\n", invocation.json ? dump_json(report, 2) : join(report_lines(report, dry_run), "\n"));
  for (const std::string problem : report["problems"]) fmt::print(stderr, "not cleaned: {}\n", problem);
  return report["problems"].empty() ? 0 : 1;
}

}  // namespace etl
