#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "home/owner.hpp"
#include "host/markers.hpp"
#include "host/step_runner.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

void answer(const Json& value) { write_all(kStepAnswerFd, dump_json(value) + "\n", "the answer"); }

// A log that cannot be written, as on a full disk, must not fail the step.
void log_line(std::string_view line) {
  std::fputs(fmt::format("{}\n", line).c_str(), stdout);
  std::fflush(stdout);
}

// Tells the log, and through the progress file the master, how far the step has come.
class ProgressReport {
 public:
  explicit ProgressReport(const StepRequest& request)
      : file_(request.progress_file), state_{{"number", request.key.step}} {}

  Reporter reporter() {
    return {log_line, [this](std::int64_t rows, double fraction) { count(rows, fraction); },
            [this](const Json& detail) { publish({{"detail", detail}}); },
            [this](const Json& facts) { publish({{"facts", facts}}); }};
  }

 private:
  static bool is_due(std::atomic<Millis>& last, Millis every) {
    const Millis now = steady_clock();
    return now - last >= every && now - last.exchange(now) >= every;
  }

  void count(std::int64_t rows, double fraction) {
    if (!is_due(published_, kSecond / 2)) return;
    publish(fraction < 0 ? Json{{"rows", rows}} : Json{{"rows", rows}, {"fraction", fraction}});
    if (is_due(logged_, 10 * kSecond))
      log_line(fmt::format("{} rows so far{}", rows, fraction < 0 ? "" : fmt::format(" ({:.0f}%)", 100 * fraction)));
  }

  void publish(const Json& news) {
    if (file_.empty()) return;
    const std::scoped_lock lock(mutex_);
    state_.update(news);
    try {
      const fs::path draft = file_.native() + ".new";
      write_file(draft, dump_json(state_));
      ::rename(draft.c_str(), file_.c_str());
    } catch (const Error&) {
      return;  // like the log, it must not fail the step
    }
  }

  fs::path file_;
  Json state_;
  std::mutex mutex_;
  std::atomic<Millis> published_ = steady_clock();
  std::atomic<Millis> logged_ = steady_clock();
};

void run(const Json& given) {
  const auto request = given.get<StepRequest>();
  StepResult result;
  ProgressReport progress(request);
  try {
    result = run_step(request, Settings::load(Home(request.home)), progress.reporter());
  } catch (const Error& error) {
    result.message = error.what();
  }
  answer(result);
}

void check(const Json& given) {
  const Home home(given.at("home").get<std::string>());
  const Settings settings = Settings::load(home);
  for (const Json& step : given.at("steps")) answer(check_step(step.get<StepCheck>(), home.root(), settings));
}

void forget(const Json& given) {
  const Home home(given.at("home").get<std::string>());
  std::vector<RunName> runs;
  for (const Json& run : given.at("runs"))
    runs.push_back({run.at("job"), run.at("date"), given.at("generation_limit")});
  std::int64_t removed = forget_markers(home, runs);
  std::map<std::string, std::string> problems;
  for (const auto& [name, connection] : Settings::load(home).connections) {
    if (given.at("left_out").contains(name) || (connection.embedded() && !fs::exists(connection.embedded_file)))
      continue;
    try {
      removed += forget_in_ledger(*connect(connection), given.at("home_id"), runs);
    } catch (const Error& error) {
      problems[name] = error.what();
    }
  }
  Json result;
  result["removed"] = removed;
  result["problems"] = problems;
  answer(result);
}

}  // namespace

int etlstep_main(int argc, char** argv) {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  const auto act = mode == "run" ? run : mode == "check" ? check : mode == "forget" ? forget : nullptr;
  // A program that a plugin starts must not hold the answer open.
  if (act == nullptr || ::fcntl(kStepAnswerFd, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("etlstep runs steps for etlauto's daemons; to run one by hand, use etlctl\n", stderr);
    return 2;
  }
  try {
    std::signal(SIGPIPE, SIG_IGN);
    if (mode != "check") cancel_on_signals();
    const Json request = Json::parse(read_all(STDIN_FILENO, "the request"));
    act_as_owner(Home(request.at("home").get<std::string>()));
    act(request);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "etlstep: %s\n", error.what());
    return 1;
  }
}

}  // namespace etl::data
