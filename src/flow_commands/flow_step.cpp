#include "flow_commands/flow_step.hpp"

#include "base/json.hpp"
#include "base/quantities.hpp"
#include "base/text.hpp"
#include "etlauto/plugin.h"
#include "expression/expression.hpp"
#include "flow_lineage/trail_notes.hpp"
#include "host/step_context.hpp"

namespace etl::flow {
namespace {

// A job's own folder, or by hand the home.
fs::path job_folder(const StepRequest& request) {
  const std::string& job = request.key.job;
  const std::size_t dot = job.find('.');
  return dot == std::string::npos ? request.home : Home(request.home).app() / job.substr(0, dot) / job.substr(dot + 1);
}

}  // namespace

const std::uint32_t FlowStep::kFlags = ETL_WRITES_WAREHOUSE;

std::size_t parse_memory(const std::string& text) {
  constexpr std::int64_t kLeastMegabytes = 128;
  // A hash table's column of text has 32-bit offsets.
  constexpr std::int64_t kMostMegabytes = 8192;
  const std::int64_t megabytes = parse_megabytes(text.empty() ? "256MB" : text).value_or(0);
  if (megabytes < kLeastMegabytes || megabytes > kMostMegabytes)
    fail("the memory must be from 128MB to 8GB, not \"{}\"", text);
  return megabytes << 20;
}

void run_and_commit(const FlowFile& file, Context& context) {
  try {
    front_end_of(file.path).run(file, context);
    context.session.commit();
  } catch (const std::exception&) {
    context.session.roll_back();
    throw;
  }
}

FlowStep::FlowStep(data::StepContext& step, const ObjectReader& options)
    : step_(step), parameters_(read_parameters(options)), memory_(options.text("memory")) {
  if (options.has("file") == options.has("steps")) options.reject("file", "or \"steps\" is required, but not both");
  const fs::path name = options.text("file", "flow.json");
  file_.path = (options.has("folder") ? step.request.home / options.text("folder") : job_folder(step.request)) / name;
  stored_folder_ = name.parent_path();
  if (options.has("steps")) file_.text = dump_json({{"steps", *options.find("steps")}});
  if (step.attachment() != nullptr) file_.text = *step.attachment();
}

Context FlowStep::context_for(Session& session) const {
  session.memory = parse_memory(memory_);
  Context context{session, {step_.parameters}, file_.path.parent_path(), stored_folder_};
  ParameterMap values = step_.parameters.values();
  for (const auto& [name, value] : parameters_) {
    try {
      values[name] = context.expand(value);
    } catch (const NotYetKnown&) {
      values.erase(name);
    }
  }
  context.scope.parameters = Parameters(std::move(values));
  return context;
}

void FlowStep::check() {
  // Before a run there is no need: it checks as it starts.
  if (!step_.request.key.job.empty()) return;
  Session session(step_, Purpose::Check);
  Context context = context_for(session);
  const std::vector<std::string> obstacles = front_end_of(file_.path).check(file_, context);
  if (!obstacles.empty()) fail("{} is unsupported: {}", file_.path.filename().native(), join(obstacles, "; "));
}

void FlowStep::prepare() {
  Session session(step_, Purpose::Run);
  Context context = context_for(session);
  if (const auto& work = front_end_of(file_.path).prepare) work(file_, context);
  session.databases.commit();
}

void FlowStep::run() {
  Session session(step_, Purpose::Run);
  session.watch = [this](const Json& picture) {
    const auto read = step_.result.counts.find("read");
    step_.reporter.progress(read == step_.result.counts.end() ? 0 : read->second, -1);
    step_.show_detail(picture);
  };
  Context context = context_for(session);
  run_and_commit(file_, context);
  note_trail(step_, session.trail);
}

}  // namespace etl::flow
