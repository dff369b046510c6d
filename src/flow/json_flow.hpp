#pragma once

#include "base/json_fwd.hpp"
#include "flow/front_end.hpp"
#include "flow/graph.hpp"

namespace etl::flow {

Json read_json_flow(const FlowFile& file);
// `flow` is a list of steps, or an object with "steps". Its "params" are added to the context's where those lack them.
Graph build_graph(const Json& flow, const std::string& name, Context& context);

}  // namespace etl::flow
