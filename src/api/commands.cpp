#include "api/commands.hpp"

#include <algorithm>

#include "api/account_commands.hpp"
#include "api/console_commands.hpp"
#include "api/daily_report.hpp"
#include "api/gateway.hpp"
#include "api/home_files.hpp"
#include "api/job_files.hpp"
#include "api/lineage_commands.hpp"
#include "api/outcome.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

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

const Argument any_job = positional({"job", Kind::Text, "A job as SYS.JOB; without it, all"});
const Argument job = required(positional({"job", Kind::Text, "The job, as SYS.JOB"}));
const Argument date{"date", Kind::Date, "The business date"};
const Argument from{"from", Kind::Date, "The first date of a range"};
const Argument to{"to", Kind::Date, "The last date of a range"};
const Argument limit{"limit", Kind::Integer, "Show at most this many, the newest"};
const Argument reason{"reason", Kind::Text, "Why, for the audit trail"};
const Argument dry_run{"dry_run", Kind::Flag, "Show what would happen, and change nothing"};
const Argument script = required(positional({"name", Kind::Text, "The file's name in the job's bin folder"}));

OperatorCommand reading(CommandSpec spec, CommandHandler run, Scope scope = Scope::BySystem) {
  return {std::move(spec), Role::Viewer, Place::Store, scope, std::move(run)};
}

OperatorCommand report(CommandSpec spec, Json (Reports::*member)(const Json&) const, Scope scope = Scope::BySystem) {
  return reading(
      std::move(spec),
      [member](Gateway& gateway, const Json& arguments) { return (gateway.reports().*member)(arguments); }, scope);
}

OperatorCommand hidden(OperatorCommand command) {
  command.hidden = true;
  return command;
}

Json report_of_last_day(Gateway& gateway, const Json& /*arguments*/) {
  const Instant now = wall_clock();
  return {{"text", daily_report(gateway.reports(), now - kDay, now)}};
}

std::vector<OperatorCommand> viewer_commands() {
  const auto view = [](CommandSpec spec, Place place = Place::Master) {
    return OperatorCommand{std::move(spec), Role::Viewer, place, Scope::BySystem};
  };
  const Argument status{"status", Kind::Text, "Only waiting, running, done, failed or skipped runs"};
  return {
      report({"status", "List runs and their states", {any_job, date, from, to, status, limit}}, &Reports::status),
      view({"why", "Explain why a run waits, down to the root cause", {job, required(date)}}),
      report({"history", "List attempts, with their steps and row counts", {any_job, date, from, to, limit}},
             &Reports::history),
      report({"events",
              "List events",
              {any_job,
               date,
               {"kind", Kind::Text, "Only events of this kind"},
               {"open", Kind::Flag, "Only warnings and errors that nobody has acknowledged"},
               limit}},
             &Reports::events),
      report({"deliveries",
              "List deliveries, where they are and why",
              {positional({"source", Kind::Text, "Only this source's"}),
               date,
               {"set_aside", Kind::Flag, "Only those set aside"},
               limit}},
             &Reports::deliveries),
      view({"arriving", "List the deliveries that wait in receive, with the reasons", {}}, Place::RunningMaster),
      view({"forecast", "Predict when a date's runs will finish", {required(positional(date))}}),
      view({"graph",
            "Print the dependencies in Graphviz's DOT language",
            {any_job,
             {"depth", Kind::Integer, "Follow at most this many links from the job"},
             {"date", Kind::Date, "Colour the jobs by their state on this date"}}}),
      report({"audit", "List who changed what, when and why", {limit}}, &Reports::audit),
      reading({"report", "Sum up the deliveries and runs of the last 24 hours", {}}, report_of_last_day),
      report({"jobs list", "List the applied jobs", {}}, &Reports::jobs),
      report({"jobs versions", "List the applied versions of the job files", {limit}}, &Reports::versions,
             Scope::AllSystems),
      report({"jobs export",
              "Write the applied definitions back as job files",
              {{"version", Kind::Integer, "As they were at this version"}}},
             &Reports::definitions),
      report({"alerts list",
              "List alerts, with when they were sent or why not",
              {{"unsent", Kind::Flag, "Only those still to be sent"}, limit}},
             &Reports::alerts, Scope::AllSystems),
      reading({"script list", "List the files in a job's bin folder", {job}}, list_scripts),
      reading({"script get", "Print one of them", {job, script}}, get_script),
      hidden(reading({"outcome", "Tell how a run has ended, once that is final", {job, required(date)}}, run_outcome)),
      hidden(reading({"log read",
                      "Read a range of a log, in whole lines where it can",
                      {{"job", Kind::Text, "The job, as SYS.JOB"},
                       date,
                       {"attempt", Kind::Integer, "The attempt (default: the last)"},
                       {"file", Kind::Text, "In place of those three, SYS/YYYYMMDD/name under LOG"},
                       {"offset", Kind::Integer, "The first byte; a negative one counts from the end"},
                       {"length", Kind::Integer, "At most this many bytes (default 256 KiB, at most 4 MiB)"},
                       {"bytewise", Kind::Flag, "Give each byte as the character of that number"}}},
                     read_log)),
  };
}

std::vector<OperatorCommand> acting_commands() {
  const auto action = [](CommandSpec spec, Place place = Place::RunningMaster) {
    return OperatorCommand{std::move(spec), Role::Operator, place, Scope::BySystem};
  };
  const Argument job_or_system =
      required(positional({"job", Kind::Text, "A job as SYS.JOB, or a whole system as SYS"}));
  const Argument force{"force", Kind::Flag, "Ignore dependencies, order, calendar and window"};
  const Argument param{"param", Kind::List, "Set a parameter for the run, as NAME=VALUE"};
  const Argument downstream{"downstream", Kind::Flag, "Also rerun what was built on it"};
  return {
      action({"run", "Ask for a run", {job, required(date), force, param, dry_run, reason}}),
      action({"rerun",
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
               reason}}),
      action({"backfill",
              "Run a range's missing and failed dates, after all other work",
              {job,
               required(from),
               required(to),
               {"cap", Kind::Integer, "Use at most this many slots (default 2)"},
               {"all", Kind::Flag, "Also the dates that are done or skipped"},
               downstream,
               param,
               dry_run,
               reason}}),
      action({"kill", "End a running attempt, with all its processes", {job, date, reason}}),
      action({"hold", "Keep a job from starting", {job_or_system, dry_run, reason}}, Place::Master),
      action({"release", "Let a held job start again", {job_or_system, dry_run, reason}}, Place::Master),
      action({"skip", "Give up dates of a job and of the jobs that need them", {job, date, from, to, dry_run, reason}},
             Place::Master),
      action({"mark",
              "Declare a run done or failed without running it",
              {job, required(positional({"status", Kind::Text, "done or failed"})), required(date), required(reason)}},
             Place::Master),
      action({"accept",
              "Take in a delivery that was set aside",
              {required(
                   positional({"delivery", Kind::Text, "Its number or control file; with --date, its source or job"})),
               date, dry_run, reason}}),
      action({"ack",
              "Acknowledge warnings and errors among the events",
              {positional({"ids", Kind::Integers, "Their numbers"}),
               {"through", Kind::Integer, "Every open one up to this number"},
               reason}},
             Place::Master),
  };
}

std::vector<OperatorCommand> admin_commands() {
  const Argument user = required(positional({"user", Kind::Text, "A user under \"alerts\" in etc/etl.json"}));
  return {
      {{"apply",
        "Check job files, show the difference and apply them",
        {required({"files", Kind::Document, "A list of {path, document}"}),
         {"note", Kind::Text, "What changed and why, kept with the version"},
         {"overwrite_edits", Kind::Flag, "Replace what was edited in the console"},
         dry_run}},
       Role::Admin,
       Place::Master,
       Scope::BySystem,
       check_and_apply},
      {{"script put",
        "Write a file in a job's bin folder, and keep the old one as .bak",
        {job,
         script,
         required({"text", Kind::Document, "Its content, as a string"}),
         {"encoding", Kind::Text, "The encoding to store it in (default: UTF-8)"},
         {"replaces", Kind::Text, "Refuse unless the old file has this digest; empty means that there is none"},
         reason}},
       Role::Admin,
       Place::Master,
       Scope::BySystem,
       put_script},
      {{"alerts test", "Send a user a test alert on each of their channels", {user, reason}},
       Role::Admin,
       Place::Master},
      {{"alerts drop", "Give up a user's unsent alerts", {user, reason}}, Role::Admin, Place::Master},
  };
}

std::vector<OperatorCommand> make_table() {
  std::vector<OperatorCommand> table;
  for (const auto part :
       {viewer_commands, acting_commands, admin_commands, account_commands, lineage_commands, console_commands})
    std::ranges::move(part(), std::back_inserter(table));
  return table;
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

const OperatorCommand& command_named(std::string_view name) {
  if (const OperatorCommand* command = find_command(name)) return *command;
  throw NotFound(fmt::format("there is no command {}", escape_bytes(name.substr(0, 80))));
}

}  // namespace etl
