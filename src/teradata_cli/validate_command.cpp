#include "base/error.hpp"
#include "base/text.hpp"
#include "home/owner.hpp"
#include "intake/trial.hpp"
#include "ipc/master_client.hpp"
#include "model/zone.hpp"
#include "teradata_cli/commands.hpp"

namespace etl {
namespace {

ControlName name_of(const fs::path& file, const Json& arguments, Date today) {
  if (arguments.contains("source")) {
    const Date date = arguments.contains("date") ? arguments["date"].get<Date>() : today;
    return {to_upper(arguments.value("source", "")), date.compact()};
  }
  if (arguments.contains("date")) throw UsageError("--date goes with --source; a control file's name has its date");
  const auto name = ControlName::parse(file.filename().native(), today);
  if (!name)
    fail("{} is not named as a control file is; for a data file, give --source",
         escape_bytes(file.filename().native()));
  return *name;
}

// As etlrecv checks it, but the sender says that it is whole, so nothing is waited for.
Arrival::Checked check_now(const fs::path& file, const ControlName& name, const Json& plan) {
  ReceiveFolder folder(file.parent_path());
  folder.refresh(true);
  const Settings at_once{.settle = 0, .grace = 0};
  Arrival::Surroundings around{folder, at_once};
  Arrival arrival(file.filename(), name);
  arrival.content(folder);
  return arrival.check(around,
                       plan.contains("counts_lines") ? std::optional<bool>(plan["counts_lines"]) : std::nullopt);
}

}  // namespace

int validate_delivery(const Invocation& invocation) {
  const Home home = invocation.home();
  act_as_owner(home);
  const Json& arguments = invocation.arguments;
  const fs::path file = fs::absolute(arguments.at("file").get<std::string>());
  const auto state = FileState::of(file);
  if (!state || !state->regular) fail("{} is not a plain file", escape_bytes(file.native()));
  const ControlName name = name_of(file, arguments, Zone::named(Settings::load(home).timezone).day_of(wall_clock()));
  const bool is_data = arguments.contains("source");
  Json request = plan_request(name);
  request["any_date"] = is_data && !arguments.contains("date");
  const Json plan = ask_master(home, "intake.precheck", request, true);

  const Arrival::Checked checked =
      is_data ? Arrival::Checked{.files = {DeliveredFile{file.filename(), state->bytes}}} : check_now(file, name, plan);
  Trial trial(home, plan, file.parent_path(), checked);
  const Finding& finding = *trial.finding(true);
  if (finding.outcome == Finding::Outcome::Unknown) fail("its rows cannot be checked: {}", finding.text);
  const bool passed = finding.outcome == Finding::Outcome::Passed;
  if (invocation.json) {
    fmt::print("{}\n", dump_json({{"passed", passed}, {"reason", finding.text}, {"bad_rows", finding.lines}}, 2));
  } else {
    fmt::print("{}: {}\n", passed ? "passed" : "failed", finding.text);
    for (const std::string& line : finding.lines) fmt::print("{}\n", line);
  }
  return passed ? 0 : 1;
}

}  // namespace etl
