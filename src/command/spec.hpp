#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "home/home.hpp"

namespace etl {

// A Document is any JSON, and a Secret is text. Neither has a form on the command line, or is kept in the audit trail.
enum class ArgumentKind { Text, List, Flag, Integer, Integers, Number, Date, Document, Secret };

// On the command line `dry_run` is --dry-run. Handlers get the arguments as a JSON object by these names, without
// those that were not given, and with dates as YYYY-MM-DD.
struct Argument {
  std::string name;
  ArgumentKind kind = ArgumentKind::Text;
  std::string help;
  bool required = false;
  bool positional = false;
  char letter = 0;  // for a short option
};

struct CommandSpec {
  std::string name;  // may be two words, as in "jobs export"
  std::string summary;
  std::vector<Argument> arguments;
};

// Throws a UsageError unless the arguments fit the specification.
void check_argument_kinds(const CommandSpec& spec, const Json& arguments);
// The same, and returns them in normal form.
Json check_arguments(const CommandSpec& spec, Json arguments);

struct Invocation {
  const Json& arguments;
  std::string home_option;
  bool json = false;  // --json
  std::string agent;  // --agent

  // Throws with --agent: a command that needs the home cannot run from afar.
  Home home() const;
};

// A command of etlctl. `run` returns the exit code; an Error it throws is printed and gives 1, a UsageError 2.
struct CliCommand {
  CommandSpec spec;
  std::function<int(const Invocation&)> run;
};

}  // namespace etl
