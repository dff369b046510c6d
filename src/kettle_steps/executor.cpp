// The steps that run a transformation or a job for each group of rows.

#include <set>

#include "base/time.hpp"
#include "kettle/plan.hpp"
#include "kettle/transformation.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_jobs/job.hpp"
#include "kettle_steps/results.hpp"

namespace etl::kettle {
namespace {

// Each output of the step, by the tag that names the step that takes it.
constexpr std::array<std::string_view, 4> kExecutorTargets{"execution_result_target_step", "result_rows_target_step",
                                                           "result_files_target_step", "executors_output_step"};

// The facts of a run, by the tags that name their fields.
std::vector<std::pair<std::string_view, std::string>> facts_of(const Result& result, Millis time) {
  const auto text = [](std::int64_t number) { return std::to_string(number); };
  const LineCounts& lines = result.lines;
  return {{"time", text(time)},
          {"result", result.ok ? "true" : "false"},
          {"errors", text(result.errors)},
          {"lines_read", text(lines.read)},
          {"lines_written", text(lines.written)},
          {"lines_input", text(lines.input)},
          {"lines_output", text(lines.output)},
          {"lines_rejected", text(lines.rejected)},
          {"lines_updated", text(lines.updated)},
          {"lines_deleted", text(lines.deleted)},
          {"files_retrieved", text(result.files_retrieved)},
          {"exit_status", text(result.exit_status)},
          {"log_text", result.message},
          {"log_channelid", ""}};
}

class Executor : public flow::Operator {
 public:
  explicit Executor(Step& step) : step_(step), is_job_(same_name(step.xml.word("type"), "JobExecutor")) {
    for (const std::string_view tag : kExecutorTargets) {
      if (step.xml.has(tag)) step.routes.emplace_back(tag, step.xml.text(tag));
    }
    for (const auto& [fact, value] : facts_of({}, 0)) {
      const ValueType type = fact == "result"          ? ValueType::Boolean
                             : fact.starts_with("log") ? ValueType::String
                                                       : ValueType::Integer;
      if (step.xml.has(tag_of(fact))) outputs_[0].push_back(make_field(step.xml.text(tag_of(fact)), type));
    }
    outputs_[1] = declared_fields(step.xml.list("result_rows_field"));
    outputs_[2] = {make_field(step.xml.text("result_files_file_name_field", "FileName"), ValueType::String)};
    group_size_ = step.integer("group_size", -1);
    if (group_size_ < 0 && !step.xml.has("group_field") && step.integer("group_time", 0) > 0)
      step.xml.unsupported("groups by time");
    for (const Run* run = &step.run; run != nullptr; run = run->caller) {
      if (++depth_ > flow::kMaxFlowDepth)
        fail("transformations call each other more than {} deep", flow::kMaxFlowDepth);
    }
    called_ = load_called(step.run, step.xml, is_job_ ? "job_name" : "trans_name", is_job_ ? ".kjb" : ".ktr");
    if (called_ && step.checking()) check_called();
  }

  Schema bind(flow::Binding& binding) override {
    outputs_[3] = binding.input;
    for (std::size_t i = 0; i < outputs_.size(); ++i) binding.add_output(std::string(kExecutorTargets[i]), outputs_[i]);
    if (group_size_ < 0 && step_.xml.has("group_field")) groups_ = GroupWatcher(binding, {step_.text("group_field")});
    make_row_.emplace(binding.input);
    return binding.input;
  }

  void open(flow::Port& /*port*/) override {
    if (step_.previewing()) fail("a preview does not run other files");
    step_.run.context.session.act_irrevocably();
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    port.emit(chunk, 4);
    const std::vector<bool> starts = groups_.starts(chunk);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (starts[row]) execute(port);
      group_.push_back((*make_row_)(chunk, row));
      if (std::ssize(group_) == group_size_) execute(port);
    }
  }

  void finish(flow::Port& port) override { execute(port); }

 private:
  static std::string tag_of(std::string_view fact) { return fmt::format("execution_{}_field", fact); }

  // A file that calls itself, perhaps through others, is checked once.
  void check_called() const {
    thread_local std::set<fs::path> under_way;
    if (!under_way.insert(called_.file()).second) return;
    const std::shared_ptr<void> done(nullptr, [&](void*) { under_way.erase(called_.file()); });
    const Call call{Variables::of(called_, step_.run.variables)};
    if (is_job_) {
      check_job(called_);
    } else {
      check_transformation(step_.run.site, step_.run.context.session, called_, call);
    }
    adopt_obstacles(step_.xml, called_);
  }

  // From the group's last row, or else the fixed value.
  ParameterMap parameters() const {
    ParameterMap given;
    for (const Element& each : step_.xml.list("parameters/variablemapping")) {
      std::string value =
          each.has("field") ? group_.back().text(position_in(outputs_[3], each.text("field"))) : std::string();
      if (trim(value).empty()) value = step_.variables->expand(each, "input");
      if (!value.empty() || each.has("field")) given[each.word("variable")] = value;
    }
    return given;
  }

  // It commits by itself, so what this transformation has written so far must not lock it out.
  Result run_called(const Call& call) const {
    flow::Session& outer = step_.run.context.session;
    outer.databases.commit();
    flow::Session session(outer.step, outer.purpose);
    session.depth = outer.depth;
    session.memory = outer.memory;
    session.chunk_rows = outer.chunk_rows;
    return is_job_ ? run_job(step_.run.site, session, called_, call)
                   : run_transformation(step_.run.site, session, called_, call, &step_.run);
  }

  void execute(flow::Port& port) {
    if (group_.empty()) return;
    Call call{called_scope(step_.run, step_.xml.child("parameters"), called_, parameters()), step_.run.call.arguments};
    call.previous.rows = std::exchange(group_, {});
    const Millis start = steady_clock();
    const Result result = run_called(call);
    // Kettle would go on, and end as if all were well.
    if (result.errors > 0 && !step_.xml.has(kExecutorTargets[0]))
      fail("{} failed: {}", called_.file().filename().native(), result.message);
    std::array<std::vector<Values>, 3> rows;
    rows[0].emplace_back();
    for (const auto& [fact, value] : facts_of(result, steady_clock() - start)) {
      if (step_.xml.has(tag_of(fact))) rows[0][0].emplace_back(value);
    }
    for (const ResultRow& row : result.rows) rows[1].push_back(result_values(row, outputs_[1]));
    for (const ResultFile& file : result.files) rows[2].push_back({file_uri(file.path)});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      flow::ChunkBuilder built(outputs_[i]);
      for (const Values& values : rows[i]) {
        add_values(values, outputs_[i], built);
        if (built.full()) port.emit(built.take(), i + 1);
      }
      port.emit(built.take(), i + 1);
    }
  }

  Step& step_;
  bool is_job_;
  Element called_;
  std::array<Schema, kExecutorTargets.size()> outputs_;
  std::int64_t group_size_ = 0;
  int depth_ = 0;
  GroupWatcher groups_;
  std::optional<ResultRowMaker> make_row_;
  std::vector<ResultRow> group_;
};

OperatorPtr translate_executor(Step& step) { return std::make_unique<Executor>(step); }

const StepKinds kExecutors{{"TransExecutor", translate_executor, Input::Needed, "Groups by time"},
                           {"JobExecutor", translate_executor, Input::Needed, "Groups by time"}};

}  // namespace
}  // namespace etl::kettle
