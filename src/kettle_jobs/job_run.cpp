#include "kettle_jobs/job_run.hpp"

#include <algorithm>
#include <thread>

#include "host/step_context.hpp"
#include "kettle_base/log_table.hpp"
#include "kettle_jobs/entry.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

constexpr int kDeepestJob = 64;
constexpr int kMostBranches = 1000;
constexpr std::size_t kMostPending = 100000;
constexpr std::size_t kLongestPath = 200;
constexpr Millis kPictureSpacing = 250;

void add_branch(Result& result, Result branch) {
  for (const auto count : {&LineCounts::read, &LineCounts::written, &LineCounts::input, &LineCounts::output,
                           &LineCounts::updated, &LineCounts::deleted, &LineCounts::rejected})
    result.lines.*count += branch.lines.*count;
  result.errors += branch.errors;
  result.files_retrieved += branch.files_retrieved;
  if (branch.errors > 0) result.message = branch.message;
  for (ResultFile& file : branch.files) result.add_file(std::move(file));
  std::ranges::move(branch.rows, std::back_inserter(result.rows));
}

// Each warning becomes an event, and a loop may repeat it without end.
void warn_once(data::StepContext& step, const std::string& message) {
  constexpr std::size_t kMostWarnings = 20;
  const std::vector<std::string>& given = step.result.warnings;
  if (given.size() < kMostWarnings && std::ranges::count(given, message) == 0) step.warn(message);
}

Result failed_result(const std::exception& error) { return {.ok = false, .errors = 1, .message = error.what()}; }

}  // namespace

JobRun::JobRun(Site& site, flow::Session& session, const Element& root, const Call& call, JobRun* parent)
    : site(site),
      session(session),
      root(root),
      call(call),
      parent(parent),
      name(name_of(root)),
      plan(plan_job(root)),
      turn(parent != nullptr ? parent->turn : std::make_shared<std::mutex>()),
      picture(name, plan) {
  root.require_supported();
  if (call.variables->depth() > kDeepestJob) fail("jobs are nested more than {} deep", kDeepestJob);
  for (const JobRun* outer = parent; outer != nullptr; outer = outer->parent) {
    if (outer->root.file() == root.file()) fail("the job {} calls itself", root.file().native());
  }
}

void JobRun::execute(Visit& visit) {
  const PlannedEntry& planned = plan[visit.entry];
  Result& result = visit.result;
  Entry entry(*this, visit.entry, visit.number, result);
  site.log(Level::Basic, name, fmt::format("Starting entry [{}]", planned.name));
  picture.begin(visit.entry);
  result.ok = true;
  try {
    planned.kind->run(entry);
  } catch (const std::exception& error) {
    entry.add_error(error.what());
  }
  picture.end(visit.entry, result, entry.has_failed());
  log_->add_entry(planned.name, planned.copy, result);
  site.log(Level::Basic, name, fmt::format("Finished entry [{}] (result=[{}])", planned.name, result.ok));
  if (path.size() == kLongestPath) path.erase(path.begin());
  path.push_back(fmt::format("{}: {}", planned.name, result.ok ? "true" : "false"));
}

std::vector<JobRun::Visit> JobRun::successors(Visit& visit) const {
  std::vector<Visit> next;
  for (const Hop& hop : plan[visit.entry].hops) {
    if (hop.when != Hop::When::Always && (hop.when == Hop::When::True) != visit.result.ok) continue;
    if (!plan[hop.to].kind->sees_errors) visit.result.errors = 0;
    next.push_back({hop.to, visit.number + 1, visit.result});
  }
  return next;
}

void JobRun::fork(std::vector<Visit> branches, Result& result) {
  const int count = static_cast<int>(branches.size());
  if (threads_ + count > kMostBranches) fail("more than {} branches would run in parallel", kMostBranches);
  threads_ += count;
  std::vector<Result> results(branches.size());
  {
    const Aside aside(*this);
    std::vector<std::jthread> threads;
    threads.reserve(branches.size());
    for (std::size_t i = 0; i < branches.size(); ++i) {
      threads.emplace_back([&, i] {
        const std::lock_guard mine(*turn);
        try {
          results[i] = walk(std::move(branches[i]));
        } catch (const std::exception& error) {
          results[i] = failed_result(error);
        }
      });
    }
  }
  threads_ -= count;
  for (Result& each : results) add_branch(result, std::move(each));
}

// Depth first, with no joins. The result is that of the entry that ran last.
Result JobRun::walk(Visit first) {
  std::vector<Visit> pending;
  pending.push_back(std::move(first));
  Result last;
  while (!pending.empty() && !is_stopped()) {
    data::throw_if_cancelled();
    if (last.errors > 0)
      warn_once(session.step, fmt::format("{} went on with another branch after an error: {}", name, last.message));
    Visit visit = std::move(pending.back());
    pending.pop_back();
    execute(visit);
    std::vector<Visit> next = is_stopped() ? std::vector<Visit>() : successors(visit);
    if (plan[visit.entry].xml.flag("parallel")) fork(std::exchange(next, {}), visit.result);
    last = next.empty() ? std::move(visit.result) : Result();
    std::ranges::move(next.rbegin(), next.rend(), std::back_inserter(pending));
    if (pending.size() > kMostPending) fail("a loop has left more than {} entries waiting to run", kMostPending);
  }
  data::throw_if_cancelled();
  if (last.errors > 0) last.ok = false;
  return last;
}

Result JobRun::run() {
  site.log(Level::Minimal, name, "Start of job execution");
  Result result;
  std::optional<LogTables> log;
  try {
    log_ = &log.emplace(site, root, call.variables);
    do {
      result = walk({0, 0, call.previous});
    } while (plan[0].xml.flag("repeat") && !is_stopped());
  } catch (const std::exception& error) {
    result = failed_result(error);
    site.log(Level::Error, name, result.message);
  }
  try {
    if (log) log->finish(result);
  } catch (const std::exception& error) {
    result = failed_result(error);
    site.log(Level::Error, name, result.message);
  }
  site.log(Level::Minimal, name, "Job execution finished");
  return result;
}

Result run_job(Site& site, flow::Session& session, const Element& root, const Call& call) {
  JobRun job(site, session, root, call);
  for (const auto& [name, fallback] : declared_parameters(root)) {
    if (std::string value = call.variables->get(name); value != fallback) job.passed[name] = std::move(value);
  }
  job.passed.insert(session.step.parameters.values().begin(), session.step.parameters.values().end());
  if (session.depth == 0) job.picture.show = session.watch;
  job.picture.spacing = kPictureSpacing;
  session.act_irrevocably();
  const std::lock_guard mine(*job.turn);
  Result result = job.run();
  job.picture.flush();
  return result;
}

}  // namespace etl::kettle
