// {"subflow": "clean_phone.json", "params": {"FIELD": "caller"}}, and the {"input": true} that it starts with.

#include <algorithm>

#include "base/json.hpp"
#include "flow/json_flow.hpp"
#include "flow/registry.hpp"
#include "host/step_context.hpp"

namespace etl::flow {
namespace {

// The text that was stored with the job, or else the file.
FlowFile find_subflow(const std::string& name, const Context& context) {
  const auto& stored = context.session.step.request.step.attachments;
  const fs::path path = (context.stored_folder / name).lexically_normal();
  const auto found = stored.find(path);
  return {context.folder / name, found == stored.end() ? std::nullopt : std::optional(found->second)};
}

OperatorPtr call_subflow(const ObjectReader& options, Context& context) {
  thread_local int depth = 0;
  const std::string name = options.required_text("subflow");
  if (depth >= kMaxFlowDepth)
    fail("flows are nested deeper than the limit of {}; does {} call itself?", kMaxFlowDepth, name);
  ParameterMap parameters = context.scope.parameters.values();
  for (const auto& [key, value] : read_parameters(options)) {
    try {
      parameters[key] = context.expand(value);
    } catch (const NotYetKnown&) {
      parameters.erase(key);
    }
  }
  const FlowFile file = find_subflow(name, context);
  auto inner = std::make_unique<Context>(Context{context.session,
                                                 {Parameters(std::move(parameters))},
                                                 file.path.parent_path(),
                                                 (context.stored_folder / name).parent_path()});
  const std::unique_ptr<int, void (*)(int*)> nested(&++depth, [](int* count) { --*count; });
  Graph graph;
  try {
    graph = build_graph(read_json_flow(file), name, *inner);
  } catch (const Error& error) {
    if (depth > 2) throw;
    fail("{}: {}: {}", options.where(), name, error.what());
  }
  const auto entrance = std::ranges::find(graph.steps, "input", &Step::kind);
  std::string input = entrance == graph.steps.end() ? "" : entrance->name;
  std::string output = graph.steps.back().name;
  return make_subflow(std::move(inner), std::move(graph), std::move(input), std::move(output));
}

const OperatorKind kSubflow({"subflow", {"params"}, Role::Either, call_subflow});
const OperatorKind kInput({"input", {}, Role::Source, [](const ObjectReader&, Context&) { return make_entrance(); }});

}  // namespace
}  // namespace etl::flow
