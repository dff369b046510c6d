#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "home/home.hpp"

namespace etl {

enum class ArgumentKind { Text, List, Flag, Integer, Number, Date };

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

// Checks the arguments against the specification and returns them in normal form. Throws UsageError.
Json check_arguments(const CommandSpec& spec, const Json& arguments);

struct Invocation {
  const Json& arguments;
  std::string home_option;
  bool json = false;  // --json

  Home home() const { return Home::open(home_option); }
};

// A command of etlctl. `run` returns the exit code; an Error it throws is printed and gives 1, a UsageError 2.
struct CliCommand {
  CommandSpec spec;
  std::function<int(const Invocation&)> run;
};

}  // namespace etl
