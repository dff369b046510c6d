#include <unistd.h>

#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "data_commands/session.hpp"
#include "formats/inference.hpp"
#include "host/builtin.hpp"
#include "host/step_runner.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// One line on a terminal, redrawn in place, that the log's lines push down.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void log(std::string_view line) {
    erase();
    std::fputs(fmt::format("{}\n", line).c_str(), stderr);
  }

  void show(std::int64_t rows, double fraction) {
    constexpr int kBarWidth = 30;
    const Millis now = steady_clock();
    if (!terminal_ || (drawn_ && now - drawn_at_ < 100)) return;
    drawn_ = true;
    drawn_at_ = now;
    const std::string bar = fraction < 0 ? ""
                                         : fmt::format("[{:<{}}] {:3.0f}%  ",
                                                       std::string(static_cast<std::size_t>(fraction * kBarWidth), '='),
                                                       kBarWidth, 100 * fraction);
    std::fputs(fmt::format("\r{}{} rows, {} a second\x1B[K", bar, rows, rows * kSecond / (now - start_ + 1)).c_str(),
               stderr);
  }

 private:
  void erase() {
    if (std::exchange(drawn_, false)) std::fputs("\r\x1B[K", stderr);
  }

  bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  Millis start_ = steady_clock();
  Millis drawn_at_ = 0;
};

// A list, an object, a whole number, true, false or null is taken as JSON, and anything else as text.
Json option_value(const std::string& text) {
  if (text.starts_with('[') || text.starts_with('{')) return parse_user_json(text, "--option");
  if (text == "true" || text == "false" || text == "null" || (all_digits(text) && Json::accept(text)))
    return Json::parse(text);
  return text;
}

Json step_options(const Json& arguments) {
  Json options = Json::object();
  for (const char* key :
       {"table", "mode", "encoding", "delimiter", "format", "header", "skip_rows", "key", "date_column"}) {
    if (arguments.contains(key)) options[key] = arguments[key];
  }
  if (arguments.contains("max_rejects")) options["max_rejects"] = option_value(arguments["max_rejects"]);
  for (const std::string& given : arguments.value("option", std::vector<std::string>())) {
    const auto [key, value] = split_setting(given);
    options[key] = option_value(value);
  }
  return options;
}

StepRequest make_request(const Json& arguments, const Session& session) {
  StepRequest request{.step = {"load", step_options(arguments)},
                      .home = session.home,
                      .connection = session.connection,
                      .parameters = session.parameters};
  for (const Json& name : arguments.at("files")) {
    const fs::path path = name == "-" ? "/dev/stdin" : name.get<std::string>();
    if (!fs::exists(path) || fs::is_directory(path)) fail("there is no file {}", path.native());
    request.files.push_back({path, fs::is_regular_file(path) ? static_cast<std::int64_t>(fs::file_size(path)) : 0});
  }
  if (arguments.contains("rejects")) {
    request.rejects_file = arguments["rejects"].get<std::string>();
    if (fs::exists(request.rejects_file))
      fail("{} exists; choose another name for the rejects", request.rejects_file.native());
  } else {
    request.rejects_file = session.rejects_file("load");
  }
  return request;
}

void create_table(const StepRequest& request, const Session& session, bool only_print) {
  const std::vector<std::string_view> keys = all_keys({format_keys(), reading_keys()});
  Json options = Json::object();
  for (const std::string_view key : keys) {
    if (request.step.options.contains(key)) options[key] = request.step.options[key];
  }
  const auto connection = connect(session.settings.connection(session.connection));
  const Dialect& dialect = connection->dialect();
  const std::string table =
      table_sql(*connection, Parameters(request.parameters).expand(request.step.options["table"].get<std::string>()));
  if (!only_print && table_answers(*connection, table)) return;
  const FileFormat format = read_file_format(ObjectReader(options, "load", keys), session.settings.encoding);
  std::vector<std::string> columns;
  for (const Field& field : infer_schema(request.files, format, dialect.loose_types)) {
    columns.push_back(fmt::format("\n  {} {}", column_sql(*connection, field.name), declare_type(field.type, dialect)));
  }
  const std::string body = join(columns, ",") + "\n";
  const std::string statement = fmt::format("CREATE TABLE {} ({}){};\n", table, body, dialect.table_options);
  if (only_print) return print(statement);
  if (ensure_table(*connection, table, body)) std::fputs(statement.c_str(), stderr);
}

}  // namespace
}  // namespace etl::data

int etl_load_command(const etl::Invocation& invocation) {
  using namespace etl;
  using namespace etl::data;
  const Json& arguments = invocation.arguments;
  const Session session(invocation);
  const StepRequest request = make_request(arguments, session);
  if (const std::string problem = check_step(request.step, request.home, session.settings); !problem.empty()) {
    throw UsageError(problem);
  }
  if (arguments.contains("dry_run") && !arguments.contains("create")) throw UsageError("--dry-run goes with --create");
  if (arguments.contains("create")) create_table(request, session, arguments.contains("dry_run"));
  if (arguments.contains("dry_run")) return 0;

  ProgressLine line;
  const StepResult result = run_step(request, session.settings,
                                     {[&](std::string_view text) { line.log(text); },
                                      [&](std::int64_t rows, double fraction) { line.show(rows, fraction); }});
  if (invocation.json) {
    Json report = result.counts;
    report["outcome"] = Json(result)["outcome"];
    report["message"] = result.message;
    if (fs::exists(request.rejects_file)) report["rejects_file"] = request.rejects_file.native();
    print(dump_json(report) + "\n");
  }
  if (result.outcome != StepOutcome::Done) throw Error(result.message);
  if (!invocation.json) print(result.message + "\n");
  return 0;
}
