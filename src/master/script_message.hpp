#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/date.hpp"

namespace etl {

// A *.msg file, as scripts write them for ETL Automation's messenger.
struct ScriptMessage {
  std::string job;  // SYS.JOB, or empty
  std::optional<Date> date;
  std::string type;  // in lower case
  std::string text;  // all that it says

  // Takes any text: what is not in the usual form is kept as it is.
  static ScriptMessage parse(std::string_view text);
  // The kind of alert that its type stands for, or "".
  std::string_view occasion() const;
};

}  // namespace etl
