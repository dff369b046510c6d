#include "teradata_cli/commands.hpp"

namespace etl {

void add_teradata_commands(std::vector<CliCommand>& commands) {
  using Kind = ArgumentKind;
  commands.push_back(
      {{"logon write",
        "Write etc/LOGON_NAME for old scripts; the password is $ETL_PASSWORD, or is read from standard input",
        {{"name", Kind::Text, "NAME, LOGON_NAME or ETL_LOGON", true, true},
         {"user", Kind::Text, "The account, perhaps as SYSTEM/USER", true},
         {"replace", Kind::Flag, "Replace the file if it exists"}}},
       write_logon});
  commands.push_back({{"logon convert",
                       "Make a connection of each logon file, with its password under etc/secrets",
                       {{"names", Kind::List, "The logon files (default: every etc/LOGON_*)", false, true},
                        {"odbc", Kind::Text, "The ODBC connection string, without user or password", true},
                        {"connection", Kind::Text, "The name of the one connection (default: NAME in lower case)"},
                        {"dry_run", Kind::Flag, "Only print the connections"}}},
                      convert_logons});
  commands.push_back(
      {{"validate",
        "Give the pre-check's verdict on a delivery, and change nothing",
        {{"file", Kind::Text, "The control file, beside its data; or with --source, a data file", true, true},
         {"source", Kind::Text, "The source that the data file is for"},
         {"date", Kind::Date, "Its business date (default: today, whether or not it is due)"}}},
       validate_delivery});
}

}  // namespace etl
