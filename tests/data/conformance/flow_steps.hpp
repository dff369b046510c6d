#pragma once

#include "conformance.hpp"

namespace etl::test {

// A job step that runs these steps of a flow.
inline std::string flow_step(const std::string& steps) { return R"({"plugin": "flow", "steps": [)" + steps + "]}"; }

// A job step that runs a .ktr or .kjb file.
inline std::string kettle_step(const fs::path& file, const Json& parameters = Json::object()) {
  return Json{{"plugin", "flow"}, {"file", file.native()}, {"params", parameters}}.dump();
}

MATCHER(Succeeds, "succeeds") {
  *result_listener << "\n" << arg.summary() << "\n" << arg.log;
  return arg.outcome == StepOutcome::Done;
}

}  // namespace etl::test
