#include "cli/commands.hpp"
#include "command/command_line.hpp"
#ifdef ETL_HAS_DATA
#include "data_cli/commands.hpp"
#endif

int main(int argc, char** argv) {
  std::vector<etl::CliCommand> commands = etl::control_commands();
#ifdef ETL_HAS_DATA
  for (etl::CliCommand& command : etl::data_commands()) commands.push_back(std::move(command));
#endif
  return etl::run_command_line("etlctl", "Operates etlauto, the nightly batch of a data warehouse.", commands, argc,
                               argv);
}
