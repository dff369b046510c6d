#pragma once

#include "bteq/transcript.hpp"
#include "home/settings.hpp"
#include "teradata_script/loader_script.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

// What one of Teradata's commands has while it runs.
struct Tool {
  Home home;
  Settings settings;
  Transcript out;
  std::string connection_name;
  std::unique_ptr<Connection> connection;

  // Connects as the logon asks, and says to what.
  std::unique_ptr<Connection> log_on(const Logon& logon);
  // Throws if there has been no logon.
  Connection& session() const;
};

// Each carries out one task of its loader, and returns its code.
int run_fastload(Tool& tool, const LoadTask& task);
int run_mload(Tool& tool, const LoadTask& task);
int run_fexp(Tool& tool, const ExportTask& task);

// The commands bteq, fastload, mload and fexp, told apart by the name they are called by.
int teradata_tool_main(int argc, char** argv);

}  // namespace etl::data
