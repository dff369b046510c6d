#include "runner/slave.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "attempt/journal.hpp"
#include "attempt/work_order.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/command_arguments.hpp"
#include "runner/node.hpp"
#include "runner/script_log.hpp"
#include "runner/scripts.hpp"
#include "runner/supervisor.hpp"

namespace etl {
namespace {

using Stop = Supervisor::Stop;

struct Outcome {
  Ending ending = Ending::Done;
  std::string message;
};

// These come from outside; any other signal is the step's own fault.
bool was_ended_from_outside(int status) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return signal == SIGKILL || signal == SIGTERM || signal == SIGHUP || signal == SIGINT;
}

class Attempt {
 public:
  Attempt(WorkOrder order, JournalWriter& journal)
      : order_(std::move(order)), journal_(journal), supervisor_(order_.timeout) {
    fs::create_directories(fs::path(order_.log).parent_path());
    log_ = open_file(order_.log, O_WRONLY | O_CREAT | O_APPEND);
    supervisor_.watch_log(log_);
  }

  void run(std::string_view place) {
    say(fmt::format("{} for {}, attempt {}{}", order_.key.job, order_.key.date.iso(), order_.attempt, place));
    Outcome outcome;
    try {
      check_files();
      if (!order_.scripts.empty()) scripts_.emplace(order_);
      outcome = run_steps(scripts_ ? scripts_->steps() : order_.steps);
    } catch (const Error& error) {
      outcome = {Ending::Failed, error.what()};
    }
    if (outcome.ending != Ending::Done) Supervisor::end_all();
    say(outcome.ending == Ending::Done ? "done" : "not done: " + outcome.message);
    journal_.end(outcome.ending, outcome.message);
  }

 private:
  // A log that cannot be written must not decide the fate of the work.
  void say(const std::string& text) const {
    const Instant local = wall_clock() + order_.utc_offset;
    const Millis time = local % kDay;
    ::dprintf(log_.get(), "%s\n",
              fmt::format("{} {:02}:{:02}:{:02}.{:03} {}", Date{static_cast<std::int32_t>(local / kDay)}.iso(),
                          time / kHour, time / kMinute % 60, time / kSecond % 60, time % kSecond, text)
                  .c_str());
  }

  void check_files() const {
    for (const InputFile& file : order_.files) {
      std::error_code error;
      const auto bytes = static_cast<std::int64_t>(fs::file_size(file.path, error));
      const std::string name = escape_bytes(file.path.filename().native());
      if (error) fail("the delivered file {} is no longer there; send it again", name);
      if (bytes != file.bytes) fail("{} had {} bytes when it was accepted, and now has {}", name, file.bytes, bytes);
      say(fmt::format("file {}, {} bytes", name, bytes));
    }
  }

  Outcome run_steps(const std::vector<OrderedStep>& steps) {
    bool vouched = order_.vouched;
    for (const OrderedStep& step : steps) {
      const std::string label = fmt::format("step {} ({})", step.number, step.name);
      if (scripts_ ? order_.scripts_done.contains(escape_bytes(step.name)) : step.number <= order_.first_step) {
        say(label + " was done by an earlier attempt");
        continue;
      }
      if (supervisor_.stop() != Stop::None) return stopped(Ending::Interrupted, "before " + label);
      say(label + " begins");
      const Millis began = steady_clock();
      Json report{
          {"number", step.number}, {"name", scripts_ ? escape_bytes(step.name) : step.name}, {"started", wall_clock()}};
      Outcome outcome;
      try {
        outcome = scripts_              ? run_script(step, label, report)
                  : step.plugin.empty() ? run_command(step, label, report)
                                        : run_plugin(step, vouched, report);
      } catch (const Error& error) {
        outcome = {Ending::Failed, error.what()};
      }
      vouched = false;
      report["millis"] = steady_clock() - began;
      report["outcome"] = outcome.ending == Ending::Done     ? "done"
                          : outcome.ending == Ending::Failed ? "failed"
                                                             : "interrupted";
      if (!outcome.message.empty()) report["message"] = outcome.message;
      journal_.step_ended(report);
      if (outcome.ending != Ending::Done) return {outcome.ending, label + ": " + outcome.message};
      say(fmt::format("{} done in {}", label, format_duration(report["millis"])));
    }
    return {};
  }

  // A timeout is a failure under the job's own policy; a signal is an interruption.
  Outcome stopped(Ending if_interrupted, const std::string& when) {
    if (supervisor_.stop() == Stop::Timeout)
      return {Ending::Failed, "timed out after " + format_duration(order_.timeout)};
    if (supervisor_.stop() == Stop::LongLog)
      return {Ending::Failed, fmt::format("its log is larger than the limit of {} GiB", Supervisor::kLongestLog >> 30)};
    return {if_interrupted, "interrupted " + when};
  }

  Outcome run_command(const OrderedStep& step, const std::string& label, Json& report) {
    std::vector<std::string> files;
    files.reserve(order_.files.size());
    for (const InputFile& file : order_.files) files.push_back(file.path);
    Launch launch = prepare_command(step.command, Parameters(order_.parameters), files);
    launch.environment["TXDATE"] = order_.key.date.iso();
    const std::string program = launch.argv[0];
    journal_.step_began(report, step.idempotent ? "" : label);
    return judge(step, program, run_into(std::move(launch), log_), report);
  }

  Outcome run_script(const OrderedStep& step, const std::string& label, Json& report) {
    Launch launch{.argv = scripts_->command(step)};
    if (step.name == kMergeScript) {
      journal_.step_began(report, step.idempotent ? "" : label);
      Outcome outcome = judge(step, step.name, run_into(std::move(launch), log_), report);
      if (outcome.ending != Ending::Failed || supervisor_.stop_before_exit()) return outcome;
      say(outcome.message + ", which is ignored");
      return {};
    }
    ScriptLog output(scripts_->log_of(step), log_);
    report["log"] = escape_bytes(scripts_->log_of(step).lexically_relative(order_.home).native());
    journal_.step_began(report, step.idempotent ? "" : label);
    const int status = run_into(std::move(launch), output.file(), [&] { output.pass_on(); });
    output.finish();
    if (status == 0 && is_load_script(step.name)) output.records().add_to(report);
    return judge(step, step.name, status, report);
  }

  int run_into(Launch launch, const Fd& output, const std::function<void()>& meanwhile = {}) {
    const Fd nothing = open_file("/dev/null", O_RDONLY);
    launch.descriptors = {{0, nothing.get()}, {1, output.get()}, {2, output.get()}};
    return supervisor_.run(launch, meanwhile);
  }

  Outcome judge(const OrderedStep& step, const std::string& program, int status, Json& report) {
    report["exit_code"] = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (supervisor_.stop_before_exit() || was_ended_from_outside(status)) {
      const std::string how = fmt::format("({} {})", program, describe_exit(status));
      return step.idempotent
                 ? stopped(Ending::Interrupted, how)
                 : stopped(Ending::Unknown,
                           how + "; its effect is unknown: see what it did, then use `etlctl rerun` or `etlctl mark`");
    }
    if (status != 0) return {Ending::Failed, program + " " + describe_exit(status)};
    return {};
  }

  Outcome run_plugin(const OrderedStep& step, bool vouched, Json& report) {
    StepRequest request{.step = {step.plugin, Json::parse(step.options), order_.attachments},
                        .home = order_.home,
                        .connection = step.connection,
                        .key = order_.key,
                        .idempotent = step.idempotent || vouched,
                        .ledger_cleaned = order_.ledger_cleaned,
                        .parameters = order_.parameters,
                        .files = order_.files,
                        .rejects_file = fmt::format("{}.{}.rejects", order_.rejects, step.number),
                        .progress_file = order_.progress_file,
                        .fence = order_.fence,
                        .lease = order_.lease};
    request.key.step = step.number;
    journal_.step_began(report);
    const Fd input = memory_file(dump_json(request));
    const Fd answer = memory_file();
    const int status = supervisor_.run(
        {.argv = {etlstep_program(), "run"},
         .descriptors = {{0, input.get()}, {1, log_.get()}, {2, log_.get()}, {kStepAnswerFd, answer.get()}}});

    const Json parsed = Json::parse(read_memory_file(answer), nullptr, false);
    if (parsed.is_discarded()) {
      report.update(read_step_progress(order_.progress_file, step.number));
      const std::string how = fmt::format("plugin {} {}", step.plugin, describe_exit(status));
      if (supervisor_.stop_before_exit() || was_ended_from_outside(status))
        return stopped(Ending::Interrupted, "(" + how + ")");
      return {Ending::Failed, "crashed: " + how};
    }
    const StepResult result = parsed;
    if (!result.counts.empty()) report["counts"] = result.counts;
    if (!result.warnings.empty()) report["warnings"] = result.warnings;
    if (!result.detail.is_null()) report["detail"] = result.detail;
    if (!result.facts.is_null()) report["facts"] = result.facts;
    if (result.recognised) report["recognised"] = true;
    if (fs::exists(request.rejects_file)) report["rejects"] = request.rejects_file.lexically_relative(order_.home);
    if (result.outcome == StepOutcome::Done) return {Ending::Done, result.message};
    if (result.outcome == StepOutcome::Interrupted) return {Ending::Unknown, "interrupted: " + result.message};
    if (supervisor_.stop_before_exit()) return stopped(Ending::Interrupted, "by a signal");
    return {result.out_of_space ? Ending::Interrupted : Ending::Failed, result.message};
  }

  WorkOrder order_;
  JournalWriter& journal_;
  Supervisor supervisor_;
  Fd log_;
  std::optional<Scripts> scripts_;
};

}  // namespace

int run_attempt(WorkOrder order, JournalWriter& journal, std::string_view place) {
  std::optional<Attempt> attempt;
  try {
    attempt.emplace(std::move(order), journal);
  } catch (const std::exception& error) {
    journal.end(Ending::Interrupted, error.what());
    return 1;
  }
  attempt->run(place);
  return 0;
}

int run_slave(int argc, char** argv) {
  const bool on_node = argc == 4 && std::string_view(argv[1]) == kOnNodeOption;
  if (!on_node && (argc < 2 || argv[1][0] == '-' || ::fcntl(kJournalFd, F_SETFD, FD_CLOEXEC) != 0)) {
    std::fputs("etlslave runs one attempt of a job, and is started by etlmaster. To run a job, use: etlctl run\n",
               stderr);
    return 2;
  }
  try {
    if (on_node) return run_on_node(SharedFolder(argv[2]), parse_integer(argv[3]).value_or(0));
    WorkOrder order = WorkOrder::parse(read_all(STDIN_FILENO, "the work order"));
    JournalWriter journal = JournalWriter::to_file(kJournalFd, fs::path(order.home) / "var/attempts");
    return run_attempt(std::move(order), journal);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "etlslave: %s\n", error.what());
    return 1;
  }
}

}  // namespace etl
