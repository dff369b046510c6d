#pragma once

#include <string_view>
#include <vector>

#include "command/spec.hpp"

namespace etl {

enum class Role { Viewer, Operator, Admin };

enum class Place {
  Store,   // answered from a read-only connection, so it needs no master and delays none
  Master,  // a master is run for the one request if none is up
  RunningMaster
};

class Reports;

// The one table of what operators can ask, whichever way they come in. All but a viewer's commands are audited.
struct OperatorCommand {
  CommandSpec spec;
  Role role = Role::Admin;
  Place place = Place::RunningMaster;
  Json (Reports::*report)(const Json& arguments) const = nullptr;  // for Place::Store; the master has the others'
};

const std::vector<OperatorCommand>& operator_commands();
const OperatorCommand* find_command(std::string_view name);

// Runs a command where it belongs, and returns its result.
Json call_command(const Home& home, std::string_view name, const Json& arguments);

}  // namespace etl
