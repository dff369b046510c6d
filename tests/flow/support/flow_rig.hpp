#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "flow/graph.hpp"
#include "home/settings.hpp"
#include "step/protocol.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

// How a flow is run. The result must not depend on it.
struct Pace {
  std::string name;
  std::size_t chunk_rows = 2048;
  std::size_t memory = std::size_t{256} << 20;
};
// Normal, with two-row chunks, and with all that can spill doing so.
const std::vector<Pace>& every_pace();

struct FlowOutcome {
  std::string error;  // empty if it succeeded
  // By step, or step.output: the names and then each row, with | between the fields and ~ for NULL.
  std::map<std::string, std::vector<std::string>> rows;
  flow::FlowCounts counts;
  StepResult result;
  std::string log;
  data::DataTrail trail;
};

// Runs flows in this process, in a folder that is also a home with the embedded warehouse.
class FlowRig {
 public:
  FlowRig();

  using Build = std::function<flow::Graph(flow::Context&)>;
  // Keeps the rows of the outputs in `watched`.
  FlowOutcome run(const Build& build, const std::vector<std::string>& watched, const Pace& pace = {});
  FlowOutcome run(const Json& flow, const std::vector<std::string>& watched, const Pace& pace = {});
  // The rows of the last step without the names, or else the error.
  std::vector<std::string> rows(const Json& steps, const Pace& pace = {});

  TempFolder folder;
  Settings settings;
  StepRequest request;
};

}  // namespace etl::test
