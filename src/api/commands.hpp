#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "api/caller.hpp"
#include "command/spec.hpp"

namespace etl {

enum class Place {
  Store,   // answered from files and a read-only connection, so it needs no master and delays none
  Master,  // for etlctl, a master is run for the one request if none is up
  RunningMaster
};

// Whether a command serves callers who are limited to some systems. If it does, its arguments "job" and "system" are
// checked for it, and its handler keeps to those systems in all else.
enum class Scope { AllSystems, BySystem };

class Gateway;
// It may add to the arguments, which can be too large to copy.
using CommandHandler = std::function<Json(Gateway& gateway, Json& arguments)>;

// The one table of what operators can ask, whichever way they come in. The master audits all that reach it, bar a
// viewer's commands and dry runs.
struct OperatorCommand {
  CommandSpec spec;
  Role role = Role::Admin;
  Place place = Place::RunningMaster;
  Scope scope = Scope::AllSystems;
  CommandHandler run;   // in the caller's process; without it, the command goes straight to the master
  bool hidden = false;  // not on etlctl's command line
};

const std::vector<OperatorCommand>& operator_commands();
const OperatorCommand* find_command(std::string_view name);
// Throws NotFound.
const OperatorCommand& command_named(std::string_view name);

// Throws Forbidden unless the caller may use the command at all.
void authorise(const OperatorCommand& command, const Caller& caller);
// The same, then checks the arguments and the systems that they name.
void authorise(const OperatorCommand& command, const Caller& caller, const Json& arguments);

}  // namespace etl
