#include "api/commands.hpp"

#include <algorithm>

#include "api/reports.hpp"
#include "base/json.hpp"
#include "ipc/master_client.hpp"

namespace etl {
namespace {

using Kind = ArgumentKind;

Argument required(Argument argument) {
  argument.required = true;
  return argument;
}

Argument positional(Argument argument) {
  argument.positional = true;
  return argument;
}

std::vector<OperatorCommand> make_table() {
  const Argument any_job = positional({"job", Kind::Text, "A job as SYS.JOB; without it, all"});
  const Argument job = required(positional({"job", Kind::Text, "The job, as SYS.JOB"}));
  const Argument job_or_system =
      required(positional({"job", Kind::Text, "A job as SYS.JOB, or a whole system as SYS"}));
  const Argument date{"date", Kind::Date, "The business date"};
  const Argument from{"from", Kind::Date, "The first date of a range"};
  const Argument to{"to", Kind::Date, "The last date of a range"};
  const Argument limit{"limit", Kind::Integer, "Show at most this many, the newest"};
  const Argument reason{"reason", Kind::Text, "Why, for the audit trail"};
  const Argument dry_run{"dry_run", Kind::Flag, "Show what would happen, and change nothing"};
  const Argument force{"force", Kind::Flag, "Ignore dependencies, order, calendar and window"};
  const Argument param{"param", Kind::List, "Set a parameter for the run, as NAME=VALUE"};
  const Argument downstream{"downstream", Kind::Flag, "Also rerun what was built on it"};
  const Argument version{"version", Kind::Integer, "As they were at this version"};

  return {
      {{"status",
        "List runs and their states",
        {any_job,
         date,
         from,
         to,
         {"status", Kind::Text, "Only waiting, running, done, failed or skipped runs"},
         limit}},
       Role::Viewer,
       Place::Store,
       &Reports::status},
      {{"why", "Explain why a run waits, down to the root cause", {job, required(date)}}, Role::Viewer, Place::Master},
      {{"history", "List attempts, with their steps and row counts", {any_job, date, from, to, limit}},
       Role::Viewer,
       Place::Store,
       &Reports::history},
      {{"events", "List events", {any_job, date, {"kind", Kind::Text, "Only events of this kind"}, limit}},
       Role::Viewer,
       Place::Store,
       &Reports::events},
      {{"deliveries",
        "List deliveries, where they are and why",
        {positional({"source", Kind::Text, "Only this source's"}),
         date,
         {"set_aside", Kind::Flag, "Only those set aside"},
         limit}},
       Role::Viewer,
       Place::Store,
       &Reports::deliveries},
      {{"arriving", "List the deliveries that wait in receive, with the reasons", {}}, Role::Viewer},
      {{"forecast", "Predict when a date's runs will finish", {required(positional(date))}},
       Role::Viewer,
       Place::Master},
      {{"graph",
        "Print the dependencies in Graphviz's DOT language",
        {any_job,
         {"depth", Kind::Integer, "Follow at most this many links from the job"},
         {"date", Kind::Date, "Colour the jobs by their state on this date"}}},
       Role::Viewer,
       Place::Master},
      {{"audit", "List who changed what, when and why", {limit}}, Role::Viewer, Place::Store, &Reports::audit},
      {{"jobs list", "List the applied jobs", {}}, Role::Viewer, Place::Store, &Reports::jobs},
      {{"jobs versions", "List the applied versions of the job files", {limit}},
       Role::Viewer,
       Place::Store,
       &Reports::versions},
      {{"jobs export", "Write the applied definitions back as job files", {version}},
       Role::Viewer,
       Place::Store,
       &Reports::definitions},

      {{"run", "Ask for a run", {job, required(date), force, param, dry_run, reason}}, Role::Operator},
      {{"rerun",
        "Run again, from the first step",
        {any_job,
         date,
         from,
         to,
         downstream,
         {"failed", Kind::Flag, "Only runs that failed"},
         {"stale", Kind::Flag, "Only runs whose input has been redone"},
         {"resume", Kind::Flag, "Go on from the step that failed"},
         force,
         param,
         dry_run,
         reason}},
       Role::Operator},
      {{"backfill",
        "Run a range's missing and failed dates, after all other work",
        {job,
         required(from),
         required(to),
         {"cap", Kind::Integer, "Use at most this many slots (default 2)"},
         {"all", Kind::Flag, "Also the dates that are done or skipped"},
         downstream,
         param,
         dry_run,
         reason}},
       Role::Operator},
      {{"kill", "End a running attempt, with all its processes", {job, date, reason}}, Role::Operator},
      {{"hold", "Keep a job from starting", {job_or_system, dry_run, reason}}, Role::Operator, Place::Master},
      {{"release", "Let a held job start again", {job_or_system, dry_run, reason}}, Role::Operator, Place::Master},
      {{"skip", "Give up dates of a job and of the jobs that need them", {job, date, from, to, dry_run, reason}},
       Role::Operator,
       Place::Master},
      {{"mark",
        "Declare a run done or failed without running it",
        {job, required(positional({"status", Kind::Text, "done or failed"})), required(date), required(reason)}},
       Role::Operator,
       Place::Master},
      {{"accept",
        "Take in a delivery that was set aside",
        {required(positional({"delivery", Kind::Text, "Its number or control file; with --date, its source or job"})),
         date, dry_run, reason}},
       Role::Operator},

      {{"apply",
        "Check job files, show the difference and apply them",
        {required({"files", Kind::Document, "A list of {path, document}"}),
         {"note", Kind::Text, "What changed and why, kept with the version"},
         dry_run}},
       Role::Admin,
       Place::Master},
  };
}

}  // namespace

const std::vector<OperatorCommand>& operator_commands() {
  static const std::vector<OperatorCommand> kTable = make_table();
  return kTable;
}

const OperatorCommand* find_command(std::string_view name) {
  const auto& table = operator_commands();
  const auto found = std::ranges::find_if(table, [&](const OperatorCommand& each) { return each.spec.name == name; });
  return found == table.end() ? nullptr : &*found;
}

Json call_command(const Home& home, std::string_view name, const Json& arguments) {
  const OperatorCommand* command = find_command(name);
  if (command == nullptr) throw UsageError(fmt::format("there is no command {}", name));
  if (command->place != Place::Store)
    return ask_master(home, command->spec.name, arguments, command->place == Place::Master);
  return (Reports(home).*command->report)(check_arguments(command->spec, arguments));
}

}  // namespace etl
