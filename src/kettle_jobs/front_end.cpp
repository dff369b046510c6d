// A .kjb file as `etlctl flow` and the step "flow" run it.

#include "flow/front_end.hpp"

#include "host/step_context.hpp"
#include "kettle_jobs/job.hpp"

namespace etl::kettle {
namespace {

Element job_root(const flow::FlowFile& file) {
  return file.text ? Element::parse(*file.text, file.path) : Element::load(file.path);
}

std::vector<std::string> check_job_file(const flow::FlowFile& file, flow::Context& /*context*/) {
  const Element root = job_root(file);
  check_job(root);
  return root.obstacles();
}

void run_job_file(const flow::FlowFile& file, flow::Context& context) {
  if (context.previewing()) fail("a job has no rows to preview; name one of its transformations");
  data::StepContext& step = context.session.step;
  const Element root = job_root(file);
  for (const Element& entry : root.list("entries/entry")) {
    if (entry.flag("start") && entry.flag("repeat") && !step.request.key.job.empty())
      fail("the job repeats for ever, so its step would never end; turn that off, and give the job a clock trigger");
  }
  Site site(step);
  const Result result =
      run_job(site, context.session, root, {site.outer_scope(root, context.scope.parameters.values())});
  if (result.errors > 0) throw Error(result.message);
  if (!result.ok) step.warn(fmt::format("{} ended without errors, but false: {}", name_of(root), result.message));
}

const flow::FrontEndKind kJobFiles({".kjb", check_job_file, run_job_file});

}  // namespace
}  // namespace etl::kettle
