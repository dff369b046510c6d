#include "data/support/step_rig.hpp"

#include <csignal>

#include "base/text.hpp"
#include "host/step_runner.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::test {

std::string Ran::summary() const {
  if (outcome == StepOutcome::Done) return data::describe_counts(counts);
  return (outcome == StepOutcome::Failed ? "failed: " : "interrupted: ") + message;
}

StepProcess::StepProcess(const std::string& mode, const Json& request,
                         const std::map<std::string, std::string>& environment) {
  const Fd input = memory_file(dump_json(request));
  pid_ = spawn({.argv = {etlstep_program(), mode},
                .environment = environment,
                .descriptors = {{0, input.get()}, {1, log_.get()}, {2, log_.get()}, {kStepAnswerFd, answer_.get()}}});
}

StepProcess::~StepProcess() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  wait_for(pid_);
}

// Opened anew, so as not to move the position that the step writes at.
std::string StepProcess::log() const { return read_file(fmt::format("/proc/self/fd/{}", log_.get())); }

std::string StepProcess::answer() {
  if (pid_ != 0) status_ = wait_for(std::exchange(pid_, 0));
  return read_memory_file(answer_);
}

Ran StepProcess::finish() {
  const std::string text = answer();
  const StepResult result =
      text.empty() ? StepResult{.message = describe_exit(status_) + ": " + log()} : Json::parse(text).get<StepResult>();
  return {result, status_, log()};
}

StepRig::StepRig() {
  // Not Home::create_folders, whose syncs would take most of a test's time.
  for (const char* name : {"var", "tmp", "etc", "LOG"}) fs::create_directory(folder.path() / name);
  fs::create_directory_symlink(install_prefix() / "test-plugins", home.plugins());
}

void StepRig::add_connection(const std::string& name, const Json& settings) {
  settings_["connections"][name] = settings;
  write_file(home.settings_file(), dump_json(settings_));
}

data::Connection& StepRig::db() {
  if (!session) session = data::connect(Settings::load(home).connection(kDefaultConnection));
  return *session;
}

void StepRig::sql(const std::string& statements) {
  for (data::Script script(statements, data::syntax_of(db())); const auto statement = script.next();) {
    db().execute(std::string(statement->text));
  }
}

Lines StepRig::rows(const std::string& query) {
  Lines lines;
  for (const data::Row& row : db().rows(query)) {
    Lines fields;
    for (const data::Value& value : row) fields.push_back(value.value_or("~"));
    lines.push_back(join(fields, "|"));
  }
  return lines;
}

StepRequest StepRig::request(const std::string& step, const Lines& files) {
  Json options = parse_user_json(step, "the test");
  StepRequest request{
      .home = home.root(), .connection = kDefaultConnection, .key = key, .rejects_file = home.log() / "rejects.jsonl"};
  request.step.plugin = options.at("plugin");
  options.erase("plugin");
  request.step.options = options;
  if (key.job.empty()) request.key.job = fmt::format("SYS.JOB{}", ++serial_);
  request.parameters = {{"TXDATE", key.date.iso()}, {"JOB", request.key.job}};
  for (const std::string& content : files) {
    const fs::path path = folder.write(fmt::format("in/f{}.dat", request.files.size() + 1), content);
    request.files.push_back({path, std::ssize(content), -1, std::to_string(std::hash<std::string>()(content))});
  }
  fs::remove(request.rejects_file);
  return request;
}

std::string StepRig::load(const std::string& options, const std::string& content) {
  return run(fmt::format(R"({{"plugin": "load", "table": "t"{}{}}})", options.empty() ? "" : ", ", options), {content})
      .summary();
}

std::string StepRig::load_on(const std::string& date, const std::string& options, const std::string& content) {
  if (key.job.empty()) key.job = "SYS.DAILY";
  key.date = Date::parse(date);
  ++key.generation;
  return load(options, content);
}

std::vector<Json> StepRig::rejects() const {
  std::vector<Json> found;
  const std::string text = read_file(home.log() / "rejects.jsonl");
  for (const std::string_view line : split(trim(text), '\n')) found.push_back(Json::parse(line));
  return found;
}

}  // namespace etl::test
