#pragma once

// The master's half of the console's commands, which api/console_commands.cpp lists.

#include "master/requests.hpp"

namespace etl {

Json console_overview(const Request& request);
Json console_grid(const Request& request);
Json console_graph(const Request& request);
Json console_timeline(const Request& request);
Json console_run(const Request& request);
Json console_edit(const Request& request);

inline std::map<std::string, RequestHandler> console_handlers() {
  return {{"console overview", console_overview}, {"console grid", console_grid}, {"console graph", console_graph},
          {"console timeline", console_timeline}, {"console run", console_run},   {"console edit", console_edit}};
}

}  // namespace etl
