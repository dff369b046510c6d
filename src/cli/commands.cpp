#include "cli/commands.hpp"

#include "api/commands.hpp"
#include "clean/cleaner.hpp"

namespace etl {

std::vector<CliCommand> control_commands() {
  using Kind = ArgumentKind;
  const Argument job{"job", Kind::Text, "The job, as SYS.JOB", true, true};
  const Argument date{"date", Kind::Date, "The business date", true};
  std::vector<CliCommand> commands{
      {{"init", "Make a home; what exists is left as it is"}, init_home},
      {{"up", "Run the daemons in the foreground, restarting any that dies"}, run_daemons},
      {{"ping",
        "Exit with 0 once all the daemons are ready",
        {{"timeout", Kind::Number, "Seconds to wait for them (default 3)"}}},
       ping_daemons},
      {{"console", "Print a link that signs in to the console once, within 15 minutes"}, print_sign_in_link},
      {{"send",
        "Deliver files as a sender should, control file last",
        {{"source", Kind::Text, "The source", true, true}, {"files", Kind::List, "The data files", false, true}, date}},
       send_files},
      {{"wait",
        "Wait for a run; exit with 0 if it is done, 1 if not, 3 on timeout",
        {job, date, {"timeout", Kind::Number, "Seconds to wait (default: for ever)"}}},
       wait_for_run},
      {{"logs",
        "Print a run's logs",
        {job,
         date,
         {"attempt", Kind::Integer, "Only this attempt's"},
         {"follow", Kind::Flag, "Go on until the run ends", false, false, 'f'}}},
       print_logs},
      {{"clean", "Apply retention now", {{"dry_run", Kind::Flag, "Show what would be removed"}}}, clean_once}};

  for (const OperatorCommand& command : operator_commands()) {
    if (command.hidden) continue;
    const std::string& name = command.spec.name;
    CliCommand& added = commands.emplace_back(command.spec, [&name](const Invocation& invocation) {
      return call_and_print(name, invocation.arguments, invocation);
    });
    // These read or write something on the caller's side.
    if (std::erase_if(added.spec.arguments, [](const Argument& each) { return each.kind == Kind::Secret; }) > 0) {
      added.spec.summary += "; the password comes from the terminal or standard input";
      added.run = [&name](const Invocation& invocation) { return call_with_password(name, invocation); };
    } else if (name == "script put") {
      std::erase_if(added.spec.arguments, [](const Argument& each) { return each.name == "encoding"; });
      added.spec.arguments[1] = {"file", Kind::Text, "The file to send", true, true};
      added.spec.arguments[2] = {"name", Kind::Text, "Its name there, if that differs"};
      added.run = put_script_file;
    } else if (name == "apply") {
      added.spec.arguments[0] = {"paths", Kind::List, "Job files, or folders of them", true, true};
      added.run = apply_job_files;
    } else if (name == "jobs export") {
      added.spec.arguments.push_back(
          {"folder", Kind::Text, "Where to write them; it must hold none of them yet", true, true});
      added.run = export_job_files;
    }
  }
  return commands;
}

}  // namespace etl
