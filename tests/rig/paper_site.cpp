#include "rig/paper_site.hpp"

#include <stdexcept>

#include "base/json.hpp"
#include "schedule/explain.hpp"

namespace etl::test {
namespace {

Instant instant(const Zone& zone, const std::string& text) {
  return zone.at(day(text.substr(0, 10)), DayTime::try_parse(text.substr(11)).value());
}

}  // namespace

PaperSite::PaperSite(const std::string& jobs, const std::string& now, Settings settings, std::string calendars)
    : settings_(std::move(settings)), calendars_(std::move(calendars)) {
  settings_.connections[kDefaultConnection];
  World world{.catalog = make_catalog(""),
              .zone = settings_.timezone.empty() ? Zone() : Zone::named(settings_.timezone)};
  world.now = instant(world.zone, now);
  scheduler_ = std::make_unique<Scheduler>(std::move(world), settings_.slots, *this);
  apply(jobs);
}

std::shared_ptr<const Catalog> PaperSite::make_catalog(const std::string& jobs) {
  const Json document =
      parse_user_json(R"({"system": "T", "calendars": )" + calendars_ + R"(, "jobs": [)" + jobs + "]}", "jobs.json");
  const Proposal proposal = Proposal::read({{"jobs.json", document}}, settings_, ++version_);
  const auto id_of = [&](const std::string& name) { return ids_.emplace(name, ids_.size()).first->second; };
  return std::make_shared<Catalog>(proposal.definitions, settings_, id_of, proposal.file_of_job);
}

void PaperSite::apply(const std::string& jobs) {
  scheduler_->set_catalog(make_catalog(jobs));
  settle();
}

void PaperSite::restart() {
  World restored{world().catalog, std::vector<JobState>(world().states.size()), world().zone, world().now};
  for (const auto& [job, state] : stored_jobs_) {
    restored.states[job] = state;
    restored.states[job].open.clear();
    restored.states[job].running.reset();
  }
  for (const auto& [key, run] : stored_runs_) {
    if (run.status != Status::Done && run.status != Status::Skipped) restored.states[key.job].open[key.date] = run;
    if (run.status == Status::Running) restored.states[key.job].running = key.date;
  }
  scheduler_ = std::make_unique<Scheduler>(std::move(restored), settings_.slots, *this);
  settle();
}

void PaperSite::set_time(const std::string& now) { set_time(instant(world().zone, now)); }

void PaperSite::set_time(Instant now) {
  scheduler_->set_time(now);
  settle();
}

void PaperSite::settle() {
  const Decisions decisions = scheduler_->advance();
  for (const auto& [key, run] : decisions.runs) stored_runs_[key] = run;
  for (const JobId job : decisions.jobs) stored_jobs_[job] = world().states[job];
  starts_.insert(starts_.end(), decisions.starts.begin(), decisions.starts.end());
  notices_.insert(notices_.end(), decisions.notices.begin(), decisions.notices.end());
}

Verdict PaperSite::deliver(const std::string& source, const std::string& date, std::vector<std::string> files) {
  const RunKey run{world().catalog->job_of_source(source).value(), day(date)};
  const Part part{++deliveries_, source, std::move(files)};
  Verdict verdict = judge_delivery(book(), run, part);
  if (verdict.outcome == Verdict::Outcome::Accept) admit_delivery(book(), run, part, verdict);
  settle();
  return verdict;
}

Plan PaperSite::run(const std::string& job, const std::string& date, const RunOptions& options) {
  Plan plan = plan_runs(book(), {key(job, date)}, {.force = options.forced});
  carry_out(book(), plan, options);
  settle();
  return plan;
}

void PaperSite::end(const std::string& job, const AttemptEnd& end) {
  scheduler_->end_attempt({id(job), world().states[id(job)].running.value()}, end);
  settle();
}

std::vector<std::string> PaperSite::run_to_rest() {
  constexpr std::size_t kMostStarts = 10'000;
  for (std::vector<JobId> busy; !(busy = scheduler_->capacity().slot_holders()).empty();) {
    if (starts_.size() > starts_reported_ + kMostStarts) throw std::runtime_error("the scheduler never comes to rest");
    end(world().job(busy[0]).short_name());
  }
  std::vector<std::string> started;
  while (starts_reported_ < starts_.size()) started.push_back(brief(starts_[starts_reported_++]));
  return started;
}

std::string PaperSite::brief(RunKey key) const {
  return world().job(key.job).short_name() + " " + key.date.iso().substr(5);
}

std::vector<std::string> PaperSite::running() const {
  std::vector<std::string> runs;
  for (const JobId job : scheduler_->capacity().slot_holders())
    runs.push_back(brief({job, *world().states[job].running}));
  return runs;
}

std::string PaperSite::why(const std::string& job, const std::string& date) const {
  return sentence(explain(*scheduler_, key(job, date), [](const std::string&, Date) { return ""; }).chains.at(0));
}

std::vector<std::string> PaperSite::notices(const std::string& kind) const {
  std::vector<std::string> runs;
  for (const Notice& notice : notices_) {
    if (notice.kind == kind) runs.push_back(brief(notice.run));
  }
  return runs;
}

std::optional<Run> PaperSite::find(RunKey key) const {
  const auto found = stored_runs_.find(key);
  return found == stored_runs_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace etl::test
