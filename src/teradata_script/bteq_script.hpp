#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "teradata_script/script_reader.hpp"

namespace etl::data {

enum class BteqStatus : std::uint8_t { ErrorCode, ErrorLevel, ActivityCount };

struct BteqTest {
  BteqStatus status = BteqStatus::ErrorCode;
  std::int64_t value = 0;
  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;
};

struct BteqCommand {
  enum class Action : std::uint8_t {
    Nothing,      // a setting that only concerns Teradata or a terminal
    Request,      // statements
    Logon,        // logon
    Logoff,       //
    Quit,         // number, or else status
    Goto,         // text
    Label,        // text
    Run,          // text is the file
    Export,       // text is the file, or empty to stop; number limits the rows
    Shell,        // text
    Remark,       // text
    MaxError,     // number
    Severity,     // severities
    Separator,    // text
    NullText,     // text
    TitleDashes,  // number is 0 or 1
    RowLimit      // number; none for all rows
  };
  static constexpr std::int64_t kOtherCodes = -1;

  Action action = Action::Nothing;
  int line = 1;
  std::string echo;                   // fit for a log
  std::vector<BteqTest> conditions;   // all must hold
  std::vector<Statement> statements;  // one request, so all or nothing
  Logon logon;
  std::string text;
  std::optional<std::int64_t> number;
  BteqStatus status = BteqStatus::ErrorLevel;
  std::vector<std::pair<std::int64_t, std::int64_t>> severities;  // by error code
};

// Whether a line of it starts with a dot command or a * comment, where SQL would have a statement.
bool is_bteq(std::string_view text);
// The text is UTF-8, and must outlive the result. Throws, with the line, for what is malformed or not supported.
std::vector<BteqCommand> parse_bteq(std::string_view text);

}  // namespace etl::data
