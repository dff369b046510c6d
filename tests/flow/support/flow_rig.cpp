#include "flow/support/flow_rig.hpp"

#include "base/text.hpp"
#include "flow/json_flow.hpp"
#include "host/step_context.hpp"

namespace etl::test {
namespace {

class Collector final : public flow::Operator {
 public:
  explicit Collector(std::vector<std::string>& lines) : lines_(lines) {}

  flow::Schema bind(flow::Binding& binding) override {
    lines_.push_back(join(data::field_names(binding.input), "|"));
    return fields_ = binding.input;
  }

  void push(const flow::Chunk& chunk, flow::Port& /*port*/) override {
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      std::string& line = lines_.emplace_back();
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        const flow::Cell cell = chunk.cell(row, i);
        line.append(i == 0 ? "" : "|").append(cell.null ? "~" : flow::cell_text(cell, fields_[i].type, scratch));
      }
    }
  }

 private:
  std::vector<std::string>& lines_;
  flow::Schema fields_;
};

}  // namespace

const std::vector<Pace>& every_pace() {
  static const std::vector<Pace> paces{{"normal"}, {"two rows", 2}, {"spilling", 3, 0}};
  return paces;
}

FlowRig::FlowRig() {
  const Home home(folder.path());
  for (const fs::path& part : {home.tmp(), home.root() / "var"}) fs::create_directories(part);
  settings = Settings::load(home);
  request.home = home.root();
  request.rejects_file = home.root() / "rejects.jsonl";
  request.parameters = {{"TXDATE", "2024-06-01"}};
}

FlowOutcome FlowRig::run(const Build& build, const std::vector<std::string>& watched, const Pace& pace) {
  FlowOutcome outcome;
  data::StepContext step(
      request, settings,
      {[&](std::string_view line) { outcome.log.append(line).push_back('\n'); }, [](std::int64_t, double) {}});
  flow::Session session(step, flow::Purpose::Run);
  session.chunk_rows = pace.chunk_rows;
  session.memory = pace.memory;
  flow::Context context{session, {step.parameters}, folder.path()};
  try {
    flow::Graph graph = build(context);
    for (const std::string& name : watched) {
      const std::size_t dot = name.find('.');
      const flow::Inlet inlet{name.empty() ? graph.steps.back().name : name.substr(0, dot),
                              dot == std::string::npos ? "" : name.substr(dot + 1)};
      graph.steps.push_back({"watch " + name, "watch", std::make_unique<Collector>(outcome.rows[name]), {inlet}});
    }
    flow::prepare_flow(graph, context);
    session.databases.commit();
    flow::run_flow(std::move(graph), context, &outcome.counts);
    session.commit();
  } catch (const Error& error) {
    session.roll_back();
    outcome.error = error.what();
  }
  outcome.result = step.result;
  outcome.trail = session.trail;
  return outcome;
}

FlowOutcome FlowRig::run(const Json& flow, const std::vector<std::string>& watched, const Pace& pace) {
  return run(Build([&](flow::Context& context) { return flow::build_graph(flow, "test", context); }), watched, pace);
}

std::vector<std::string> FlowRig::rows(const Json& steps, const Pace& pace) {
  FlowOutcome outcome = run(steps, {""}, pace);
  if (!outcome.error.empty()) return {outcome.error};
  return {outcome.rows[""].begin() + 1, outcome.rows[""].end()};
}

}  // namespace etl::test
