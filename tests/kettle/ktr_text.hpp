#pragma once

#include "base/json.hpp"

namespace etl::test {

// A .ktr file from a short form: {"rows": TABLE, "steps": [STEP], "params": {name: default}}.
// - A TABLE is a list of lines such as "id:Integer|day:Date:yyyyMMdd|name" and "1|20240601|~", where ~ is NULL.
// - A STEP has Kettle's own tags, perhaps as paths; a list repeats the last tag, and true is Y. It takes the rows of
//   the step before, unless "from" lists others; "!name" is a disabled hop. {"name", "rows"} is a data grid.
//   "on_error" holds the step's entry under step_error_handling.
std::string ktr_text(const Json& transformation);

}  // namespace etl::test
