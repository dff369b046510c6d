#pragma once

#include "command/spec.hpp"
#include "host/step_context.hpp"

namespace etl::data {

// The home, connection and parameters that a command's arguments choose.
struct Session {
  explicit Session(const Invocation& invocation, bool needs_home = true);

  // A new name in the home's LOG, or in the temporary folder.
  fs::path rejects_file(std::string_view command) const;

  fs::path home;  // empty with --odbc, or if none is needed or given
  Settings settings;
  std::string connection;
  ParameterMap parameters;
};

// The two halves of NAME=VALUE.
std::pair<std::string, std::string> split_setting(const std::string& text);
void print(std::string_view text);

}  // namespace etl::data

// What etlctl finds in the library. Both throw as any command does.
extern "C" int etl_load_command(const etl::Invocation& invocation);
extern "C" int etl_sql_command(const etl::Invocation& invocation);
