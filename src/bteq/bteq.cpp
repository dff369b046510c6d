#include "bteq/bteq.hpp"

#include <algorithm>

#include "base/process.hpp"
#include "base/text.hpp"
#include "bteq/requests.hpp"
#include "teradata_script/bteq_script.hpp"
#include "teradata_script/loader_parser.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

class Interpreter {
 public:
  Interpreter(Transcript& transcript, LogonFunction log_on, StepContext* step)
      : out_(transcript), log_on_(std::move(log_on)), step_(step), results_(transcript) {
    if (step != nullptr) requests_.emplace(step->warehouse(), step, out_, results_, counts_);
  }

  std::int64_t run(std::string_view text) {
    run_script(text, 0);
    if (!label_.empty()) fail("line {}: no .LABEL {} follows this .GOTO", goto_line_, label_);
    end_session();
    results_.close_file();
    return exit_code_.value_or(level_);
  }

  const Counts& counts() const { return counts_; }
  const std::string& last_failure() const { return last_failure_; }
  bool left_work_undone() const { return left_work_undone_; }

 private:
  using Action = BteqCommand::Action;

  void run_script(std::string_view text, int depth) {
    const std::vector<BteqCommand> commands = parse_bteq(text);
    if (step_ != nullptr) each_with_line(commands, [&](const BteqCommand& command) { check_parameters(command); });
    each_with_line(commands, [&](const BteqCommand& command) {
      if (command.action == Action::Label && command.text == label_) label_.clear();
      if (exit_code_ || !label_.empty()) return;
      throw_if_cancelled();
      out_.line("{}", command.echo);
      if (std::ranges::all_of(command.conditions, [&](const BteqTest& test) { return holds(test); }))
        carry_out(command, depth);
    });
  }

  static void each_with_line(const std::vector<BteqCommand>& commands,
                             const std::function<void(const BteqCommand&)>& visit) {
    for (const BteqCommand& command : commands) {
      try {
        visit(command);
      } catch (const Error& error) {
        fail("line {}: {}", command.line, error.what());
      }
    }
  }

  void check_parameters(const BteqCommand& command) const {
    for (const Statement& statement : command.statements)
      render_sql(statement.text, script_syntax(), step_->parameters);
    if (command.action == Action::Export || command.action == Action::Run) expanded(command.text);
  }

  std::string expanded(const std::string& text) const {
    return step_ != nullptr ? step_->parameters.expand(text) : text;
  }

  std::int64_t value_of(BteqStatus status) const {
    return status == BteqStatus::ErrorCode ? error_code_ : status == BteqStatus::ErrorLevel ? level_ : activity_;
  }

  bool holds(const BteqTest& test) const {
    const std::int64_t value = value_of(test.status);
    return value < test.value ? test.if_less : value > test.value ? test.if_greater : test.if_equal;
  }

  void carry_out(const BteqCommand& command, int depth) {
    out_.flush();
    switch (command.action) {
      case Action::Request:
        return request(command);
      case Action::Logon:
        return begin_session(command.logon);
      case Action::Logoff:
        return end_session();
      case Action::Quit:
        exit_code_ = command.number.value_or(value_of(command.status));
        return;
      case Action::Goto:
        label_ = command.text;
        goto_line_ = command.line;
        return;
      case Action::Run:
        return run_file(expanded(command.text), depth);
      case Action::Export:
        if (requests_) requests_->before_side_effect();
        return results_.send_to(expanded(command.text), command.number);
      case Action::Shell:
        return shell(command.text);
      case Action::Remark:
        return out_.line("{}", command.text);
      case Action::MaxError:
        most_level_ = command.number;
        return;
      case Action::Severity:
        for (const auto& [code, severity] : command.severities) severities_[code] = severity;
        return;
      default:
        return results_.apply_setting(command);
    }
  }

  void request(const BteqCommand& command) {
    if (!requests_) fail("there has been no .LOGON");
    const std::optional<Failure> failure = requests_->run(command.statements, activity_);
    error_code_ = failure ? failure->code : 0;
    if (!failure) return;
    activity_ = 0;
    out_.line(" *** Failure {} {}\n", failure->code, failure->message);
    last_failure_ = fmt::format("line {}: {}", command.line, failure->message);
    level_ = std::max(level_, severity_of(failure->code));
    if (!most_level_ || level_ == 0 || level_ < *most_level_) return;
    out_.line(" *** Exiting because the error level {} has reached MAXERROR", level_);
    exit_code_ = level_;
  }

  std::int64_t severity_of(int code) const {
    if (const auto given = severities_.find(code); given != severities_.end()) return given->second;
    if (code == kAlreadyExists) return kWarningCode;
    const auto other = severities_.find(BteqCommand::kOtherCodes);
    return other != severities_.end() && code == kOtherFailure ? other->second : kUserErrorCode;
  }

  void begin_session(const Logon& logon) {
    end_session();
    error_code_ = 0;
    if (step_ != nullptr) return;
    connection_ = log_on_(logon);
    requests_.emplace(*connection_, nullptr, out_, results_, counts_);
    out_.line(" *** Logon successfully completed.\n");
  }

  void end_session() {
    if (requests_ && requests_->abandon_transaction()) {
      out_.line(" *** Warning: a transaction was begun and never ended, so it is rolled back.");
      left_work_undone_ = true;
    }
    if (step_ != nullptr) return;
    requests_.reset();
    connection_.reset();
  }

  void run_file(const std::string& name, int depth) {
    if (depth == kDeepestRun) fail("files are run within files more than {} deep", kDeepestRun);
    try {
      run_script(out_.read_script(name), depth + 1);
    } catch (const Error& error) {
      fail("{}: {}", name, error.what());
    }
  }

  // A parameter's value would become the shell's syntax, so a step gives them as variables, which ${NAME} reads too.
  void shell(const std::string& command) {
    Launch launch{.argv = {"/bin/sh", "-c", out_.bytes_of(command)}, .folder = out_.folder()};
    if (step_ != nullptr) {
      requests_->before_side_effect();
      step_->witness.unknown("it runs a command with .OS");
      launch.environment.insert(step_->parameters.values().begin(), step_->parameters.values().end());
    }
    const Finished finished = run_program(launch);
    out_.write(finished.out + finished.err);
    if (finished.exit_code != 0) out_.line(" *** Warning: the command {}", describe_exit(finished.status));
  }

  Transcript& out_;
  LogonFunction log_on_;
  StepContext* step_;
  Results results_;
  Counts counts_;
  std::unique_ptr<Connection> connection_;
  std::optional<Requests> requests_;

  std::int64_t error_code_ = 0;
  std::int64_t level_ = 0;
  std::int64_t activity_ = 0;
  std::optional<std::int64_t> most_level_;
  std::map<std::int64_t, std::int64_t> severities_;
  std::string label_;  // that is being skipped to
  int goto_line_ = 0;
  std::optional<std::int64_t> exit_code_;
  std::string last_failure_;
  bool left_work_undone_ = false;
};

}  // namespace

int run_bteq(std::string_view text, Transcript& transcript, const LogonFunction& log_on) {
  const std::int64_t code = Interpreter(transcript, log_on, nullptr).run(text);
  transcript.line(" *** Exiting BTEQ...\n *** RC (return code) = {}", code);
  // Only a byte reaches the caller, and what is left of a failure must not read as success.
  constexpr std::int64_t kCodes = 256;
  return static_cast<int>(code != 0 && code % kCodes == 0 ? kFatalCode : code % kCodes);
}

void run_bteq_step(std::string_view text, StepContext& context) {
  const auto log = [&](std::string_view lines) {
    if (!trim(lines).empty()) context.reporter.log(lines.substr(0, lines.find_last_not_of('\n') + 1));
  };
  Transcript transcript(log, "utf-8", context.settings.encoding, context.request.home);
  Interpreter interpreter(transcript, {}, &context);
  const std::int64_t code = interpreter.run(text);
  context.result.counts = interpreter.counts();
  if (code != 0) {
    const std::string& failure = interpreter.last_failure();
    fail("the script ended with the code {}{}", code, failure.empty() ? "" : "; its last failure was at " + failure);
  }
  if (interpreter.left_work_undone()) fail("it begins a transaction and never commits it");
}

}  // namespace etl::data
