#pragma once

#include <vector>

#include "api/commands.hpp"
#include "model/definitions.hpp"

namespace etl {

// What the web console's views ask: paged and summed up, so that no answer grows with the site.
std::vector<OperatorCommand> console_commands();

// A job's, system's or calendar's text and history; a page of their names; and the checks before an edit.
Json console_definition(Gateway& gateway, const Json& arguments);
Json console_names(Gateway& gateway, const Json& arguments);
Json check_and_edit(Gateway& gateway, const Json& arguments);

// Reading in an attempt's files.
Json console_rejects(Gateway& gateway, const Json& arguments);
Json console_find(Gateway& gateway, const Json& arguments);

// The rows that "offset" and "limit" ask for.
struct PageWanted {
  explicit PageWanted(const Json& arguments);

  std::int64_t offset;
  std::int64_t limit;
};

// The definition that "kind" and "name" mean. Throws Forbidden if it is in a system that the caller may not see.
Definition named_definition(const Caller& caller, const Json& arguments);
// The job file that holds an edit's "definition", and nothing else.
Json edited_file(const Definition& target, const Json& body);

}  // namespace etl
