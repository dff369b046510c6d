// wait and logs. They read the store, so they carry on over a restart of the master, and of the agent.

#include <algorithm>
#include <map>
#include <thread>

#include "api/encodings.hpp"
#include "api/home_files.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/table.hpp"
#include "ipc/courier.hpp"

namespace etl {
namespace {

constexpr int kTimedOut = 3;
constexpr Millis kLongestOutage = kMinute;

class WatchedRun {
 public:
  explicit WatchedRun(const Invocation& invocation)
      : client_(invocation),
        job_(to_upper(invocation.arguments["job"].get<std::string>())),
        date_(invocation.arguments["date"]) {}

  std::string label() const { return job_ + " for " + date_.iso(); }
  Json ask(const std::string& command) { return call(command, {{"job", job_}, {"date", date_}}); }
  // Done, failed or skipped; empty while it may still change.
  std::string final_status() { return ask("outcome")["status"]; }
  // Absolute, unless it is on another machine.
  fs::path full_path(const fs::path& log) {
    return client_.local() != nullptr ? client_.local()->home().root() / log : log;
  }

  // Quick at first, and next to free on a wait of hours.
  void pause(Millis waited) {
    const bool local = client_.local() != nullptr;
    std::this_thread::sleep_for(
        std::chrono::milliseconds(std::clamp<Millis>(waited / 200, local ? 2 : 50, local ? 200 : 1000)));
  }

  // The next piece of a log; empty at its end. Throws NotFound.
  std::string read_log(const fs::path& log, std::int64_t offset) {
    constexpr std::size_t kPiece = 1 << 20;
    const std::string file = log.lexically_relative("LOG");
    if (client_.local() == nullptr) {
      const Json range = call("log read", {{"file", file}, {"offset", offset}, {"length", kPiece}, {"bytewise", true}});
      return convert_text(range["text"].get<std::string>(), "utf-8", kBytewiseEncoding).text;
    }
    return read_range(open_log(*client_.local(), file), offset, kPiece);
  }

  Millis give_up_at = INT64_MAX;

 private:
  Json call(const std::string& command, const Json& arguments) {
    for (const Millis began = steady_clock();; pause(kMinute)) {
      try {
        Json result = client_.call(command, arguments);
        answered_ = true;
        return result;
      } catch (const Unreachable&) {
        if (!answered_ || steady_clock() > std::min(began + kLongestOutage, give_up_at)) throw;
      }
    }
  }

  Client client_;
  std::string job_;
  Date date_;
  bool answered_ = false;
};

std::string reason_for_wait(WatchedRun& run) {
  try {
    return run.ask("why")["reasons"][0]["text"];
  } catch (const Error& error) {
    return fmt::format("cannot be explained: {}", error.what());
  }
}

// Hands on what the log has past `offset`. False if there is no such log.
bool read_on(WatchedRun& run, const fs::path& log, std::int64_t& offset,
             const std::function<void(const std::string&)>& take) {
  try {
    for (std::string piece; !(piece = run.read_log(log, offset)).empty(); offset += std::ssize(piece)) take(piece);
    return true;
  } catch (const NotFound&) {
    return false;
  }
}

void print_piece(const std::string& piece) {
  std::fwrite(piece.data(), 1, piece.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

int wait_for_run(const Invocation& invocation) {
  WatchedRun run(invocation);
  const Millis began = steady_clock();
  run.give_up_at =
      began + static_cast<Millis>(std::clamp(invocation.arguments.value("timeout", 1e12), 0.0, 1e12) * kSecond);
  std::string status;
  while ((status = run.final_status()).empty() && steady_clock() < run.give_up_at) run.pause(steady_clock() - began);
  const Json rows = run.ask("status");
  if (invocation.json)
    fmt::print("{}\n", dump_json(rows.empty() ? Json{{"status", status.empty() ? "absent" : status}} : rows[0], 2));
  if (status == "done") {
    if (!invocation.json) fmt::print("{} is done\n", run.label());
    return 0;
  }
  if (status.empty()) {
    fmt::print(stderr, "etlctl: timed out; {} {}\n", run.label(), printable(reason_for_wait(run)));
    return kTimedOut;
  }
  fail("{} {}: {}", run.label(), status == "failed" ? "failed" : "was skipped",
       rows.empty() ? "" : printable(rows[0]["message"]));
}

int print_logs(const Invocation& invocation) {
  WatchedRun run(invocation);
  const bool follow = invocation.arguments.contains("follow");
  const std::int64_t only = invocation.arguments.value("attempt", std::int64_t{0});
  std::map<std::int64_t, std::int64_t> printed;  // by attempt
  Json logs = Json::array();
  for (const Millis began = steady_clock();; run.pause(steady_clock() - began + 5 * kSecond)) {
    const bool last_look = !follow || !run.final_status().empty();
    for (const Json& attempt : run.ask("history")) {
      if ((only != 0 && attempt["attempt"] != only) || (invocation.json && !last_look)) continue;
      const fs::path log = attempt["log"].get<std::string>();
      std::string text;
      const bool found = read_on(run, log, printed[attempt["attempt"]], [&](const std::string& piece) {
        invocation.json ? void(text += piece) : print_piece(piece);
      });
      const std::string path = run.full_path(log);
      if (!found && last_look) fmt::print(stderr, "attempt {} has no log at {}\n", attempt["attempt"].dump(), path);
      if (found && invocation.json) logs.push_back({{"attempt", attempt["attempt"]}, {"path", path}, {"text", text}});
    }
    if (last_look) break;
  }
  if (printed.empty()) fail("{} has no such attempt; `etlctl why` tells what it waits for", run.label());
  if (invocation.json) fmt::print("{}\n", dump_json(logs, 2));
  return 0;
}

}  // namespace etl
