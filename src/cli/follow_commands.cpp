// wait and logs. They read the store, so they carry on over a restart of the master.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <thread>

#include "api/commands.hpp"
#include "api/reports.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/table.hpp"
#include "spool/control_file.hpp"

namespace etl {
namespace {

constexpr int kTimedOut = 3;

// Quick at first, and next to free on a wait of hours.
void pause_after(Millis waited) {
  std::this_thread::sleep_for(std::chrono::milliseconds(std::clamp<Millis>(waited / 200, 2, 200)));
}

class WatchedRun {
 public:
  explicit WatchedRun(const Invocation& invocation)
      : home(invocation.home()),
        reports(home),
        job(to_upper(invocation.arguments["job"].get<std::string>())),
        date(invocation.arguments["date"]) {}

  Json selector() const { return {{"job", job}, {"date", date}}; }

  // Done, failed or skipped; empty while it may still change.
  std::string final_status() const {
    const std::string first = reports.run_status(job, date);
    if (first == "done") return first;
    if ((first != "failed" && first != "skipped") || correction_is_arriving()) return "";
    // The correction may have been taken in between the two looks.
    return reports.run_status(job, date) == first ? first : "";
  }

  const Home home;
  const Reports reports;
  const std::string job;
  const Date date;

 private:
  bool correction_is_arriving() const {
    const Date today = reports.zone().day_of(wall_clock());
    return std::ranges::any_of(fs::directory_iterator(home.area(Area::Receive)), [&](const fs::directory_entry& entry) {
      const auto name = ControlName::parse(entry.path().filename().native(), today);
      return name && name->date() == date &&
             reports.store().number("SELECT count(*) FROM deliveries WHERE source = ? AND date = ? AND job_id = ?",
                                    name->source, date, reports.job_id(job)) > 0;
    });
  }
};

std::string reason_for_wait(const WatchedRun& run) {
  try {
    return call_command(run.home, "why", run.selector())["reasons"][0]["text"];
  } catch (const Error& error) {
    return fmt::format("cannot be explained: {}", error.what());
  }
}

void copy_to_output(const Fd& file, const fs::path& path) {
  std::array<char, 65536> block;
  while (const std::size_t size = read_some(file.get(), block.data(), block.size(), path))
    std::fwrite(block.data(), 1, size, stdout);
  std::fflush(stdout);
}

}  // namespace

int wait_for_run(const Invocation& invocation) {
  const WatchedRun run(invocation);
  const double limit = invocation.arguments.value("timeout", 1e12) * kSecond;
  std::string status;
  for (const Millis began = steady_clock();
       (status = run.final_status()).empty() && static_cast<double>(steady_clock() - began) < limit;) {
    pause_after(steady_clock() - began);
  }
  const Json rows = run.reports.status(run.selector());
  if (invocation.json)
    fmt::print("{}\n", dump_json(rows.empty() ? Json{{"status", status.empty() ? "absent" : status}} : rows[0], 2));
  const std::string subject = run.job + " for " + run.date.iso();
  if (status == "done") {
    if (!invocation.json) fmt::print("{} is done\n", subject);
    return 0;
  }
  if (status.empty()) {
    fmt::print(stderr, "etlctl: timed out; {} {}\n", subject, printable(reason_for_wait(run)));
    return kTimedOut;
  }
  fail("{} {}: {}", subject, status == "failed" ? "failed" : "was skipped",
       rows.empty() ? "" : printable(rows[0]["message"]));
}

int print_logs(const Invocation& invocation) {
  const WatchedRun run(invocation);
  const bool follow = invocation.arguments.contains("follow");
  const std::int64_t only = invocation.arguments.value("attempt", std::int64_t{0});
  std::map<std::int64_t, Fd> files;
  Json logs = Json::array();
  for (const Millis began = steady_clock();; pause_after(steady_clock() - began + 5 * kSecond)) {
    const bool last_look = !follow || !run.final_status().empty();
    const Json attempts = run.reports.history(run.selector());
    for (const Json& attempt : attempts) {
      if (only != 0 && attempt["attempt"] != only) continue;
      const fs::path path = run.home.root() / attempt["log"].get<std::string>();
      Fd& file = files[attempt["attempt"]];
      if (!file) file = Fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
      if (file && !invocation.json) copy_to_output(file, path);
      if (!last_look) continue;
      if (!file) fmt::print(stderr, "attempt {} has no log at {}\n", attempt["attempt"].dump(), path.native());
      if (file && invocation.json)
        logs.push_back(
            {{"attempt", attempt["attempt"]}, {"path", path.native()}, {"text", read_all(file.get(), path)}});
    }
    if (last_look) break;
  }
  if (files.empty())
    fail("{} for {} has no such attempt; `etlctl why` tells what it waits for", run.job, run.date.iso());
  if (invocation.json) fmt::print("{}\n", dump_json(logs, 2));
  return 0;
}

}  // namespace etl
