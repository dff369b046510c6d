#include "cli/commands.hpp"
#include "command/command_line.hpp"
#include "data_cli/commands.hpp"
#include "legacy/import_command.hpp"
#include "lineage_cli/commands.hpp"
#include "ops/commands.hpp"
#include "teradata_cli/commands.hpp"

int main(int argc, char** argv) {
  std::vector<etl::CliCommand> commands = etl::control_commands();
  for (etl::CliCommand& command : etl::data_commands()) commands.push_back(std::move(command));
  commands.push_back(etl::legacy::import_command());
  etl::add_teradata_commands(commands);
  etl::add_ops_commands(commands);
  etl::dress_lineage_commands(commands);
  return etl::run_command_line("etlctl", "Operates etlauto, the nightly batch of a data warehouse.", commands, argc,
                               argv);
}
