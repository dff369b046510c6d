#include "kettle/transformation.hpp"

#include "base/time.hpp"
#include "flow/front_end.hpp"
#include "kettle/plan.hpp"
#include "kettle/switches.hpp"
#include "kettle/values.hpp"
#include "kettle_base/log_table.hpp"

namespace etl::kettle {
namespace {

// A transformation as a flow, with all that its operators refer to.
class Transformation {
 public:
  Transformation(Site& site, flow::Session& session, const Element& root, const Call& call, Run* caller = nullptr)
      : context_{session, {.dialect = "kettle"}, fs::current_path()},
        run_{site, context_, root, call.variables, call, result, counts_, nullptr, caller} {
    if (!same_name(root.tag(), "transformation")) fail("{} is not a transformation", root.file().native());
    set_switches(*call.variables);
    run_.started = date_of_instant(wall_clock());
    LogTables::check(root);
  }

  // Records the obstacles.
  void translate(const LogTables* log = nullptr) {
    run_.log = log;
    try {
      graph_ = plan_.emplace(run_).translate();
      graph_.name = name_of(run_.root);
      if (run_.root.obstacles().empty()) flow::check_wiring(graph_);
    } catch (const Error& error) {
      run_.root.unsupported(error.what());
    }
  }

  void prepare() { flow::prepare_flow(graph_, context_); }

  void run() {
    if (!graph_.steps.empty()) flow::run_flow(std::move(graph_), context_, &counts_);
  }

  void count_lines() {
    for (const auto& [name, counts] : counts_) result.steps.push_back({name, line_counts(counts)});
  }

  Result result;

 private:
  flow::Context context_;
  flow::FlowCounts counts_;
  Run run_;
  std::optional<Plan> plan_;
  flow::Graph graph_;
};

Element load_root(const flow::FlowFile& file) {
  return file.text ? Element::parse(*file.text, file.path) : Element::load(file.path);
}

// What a file needs to be run by itself.
struct Alone {
  Alone(const flow::FlowFile& file, flow::Context& context)
      : site(context.session.step),
        root(load_root(file)),
        call{site.outer_scope(root, context.scope.parameters.values())} {}

  Site site;
  Element root;
  Call call;
};

std::vector<std::string> check_file(const flow::FlowFile& file, flow::Context& context) {
  Alone alone(file, context);
  check_transformation(alone.site, context.session, alone.root, alone.call);
  return alone.root.obstacles();
}

void run_file(const flow::FlowFile& file, flow::Context& context) {
  Alone alone(file, context);
  if (LogTables::are_wanted(alone.root, *alone.call.variables) && !context.previewing()) {
    // The log tells the outcome, so the commit cannot be left to the caller.
    context.session.act_irrevocably();
    const Result result = run_transformation(alone.site, context.session, alone.root, alone.call);
    if (!result.ok) throw Error(result.message);
    return;
  }
  Transformation transformation(alone.site, context.session, alone.root, alone.call);
  transformation.translate();
  alone.root.require_supported();
  transformation.run();
}

const flow::FrontEndKind kTransformations({".ktr", check_file, run_file});

}  // namespace

LineCounts line_counts(const flow::StepCounts& counts) {
  const auto other = [&](std::string_view name) {
    const auto found = counts.others.find(name);
    return found == counts.others.end() ? 0 : found->second;
  };
  return {counts.in,        counts.out,       other("read"),  other("written") + other("inserted"),
          other("updated"), other("deleted"), counts.rejected};
}

void check_transformation(Site& site, flow::Session& session, const Element& root, const Call& call) {
  flow::Session checking(session.step, flow::Purpose::Check);
  Transformation(site, checking, root, call).translate();
}

Result run_transformation(Site& site, flow::Session& session, const Element& root, const Call& call, Run* caller) {
  check_transformation(site, session, root, call);
  root.require_supported();
  std::optional<LogTables> log;
  Transformation transformation(site, session, root, call, caller);
  Result& result = transformation.result;
  try {
    transformation.translate(&log.emplace(site, root, call.variables));
    root.require_supported();
    transformation.prepare();
    transformation.run();
    session.commit();
  } catch (const std::exception& error) {
    session.roll_back();
    result.ok = false;
    result.errors = 1;
    result.message = error.what();
    site.log(Level::Error, name_of(root), result.message);
  }
  transformation.count_lines();
  if (log) log->finish(result);
  return result;
}

}  // namespace etl::kettle
