#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "home/settings.hpp"
#include "schedule/admission.hpp"
#include "schedule/plan.hpp"
#include "schedule/scheduler.hpp"

namespace etl::test {

inline Date day(std::string_view text) { return Date::parse(text); }

// The real scheduler core with a clock moved by hand and no files, store or processes. Jobs are written as in a job
// file, and belong to the system T.
class PaperSite : public Archive {
 public:
  // `jobs` is the inside of the "jobs" list. `now` is "YYYY-MM-DD HH:MM" in the settings' zone, UTC by default.
  explicit PaperSite(const std::string& jobs, const std::string& now = "2024-07-01 12:00", Settings settings = {},
                     std::string calendars = "{}");

  void apply(const std::string& jobs);
  // Builds a new scheduler from only what the decisions have said, as a restarted master does.
  void restart();
  void set_time(const std::string& now);
  void set_time(Instant now);
  // Lets the scheduler decide. Every method that changes something ends with this.
  void settle();

  Verdict deliver(const std::string& source, const std::string& date, std::vector<std::string> files = {});
  Plan run(const std::string& job, const std::string& date, const RunOptions& options = {});
  void end(const std::string& job, const AttemptEnd& end = {AttemptEnd::Kind::Done});
  void fail(const std::string& job) { end(job, {AttemptEnd::Kind::Failed, 0, "it broke"}); }
  // Ends attempts with success until none runs, and returns all that started since the last call.
  std::vector<std::string> run_to_rest();

  JobId id(const std::string& job) const { return world().catalog->id("T." + job); }
  RunKey key(const std::string& job, const std::string& date) const { return {id(job), day(date)}; }
  Status status(const std::string& job, const std::string& date) const { return world().status(key(job, date)); }
  // As "LOAD 06-01".
  std::string brief(RunKey key) const;
  std::vector<std::string> running() const;
  std::string why(const std::string& job, const std::string& date) const;
  std::vector<std::string> notices(const std::string& kind) const;

  const World& world() const { return scheduler_->world(); }
  Scheduler& scheduler() { return *scheduler_; }
  RunBook& book() { return scheduler_->book(); }
  // Every start so far, in order.
  const std::vector<RunKey>& starts() const { return starts_; }

  std::optional<Run> find(RunKey key) const override;
  bool has_files(const Part& /*part*/) const override { return true; }

 private:
  std::shared_ptr<const Catalog> make_catalog(const std::string& jobs);

  Settings settings_;
  std::string calendars_;
  std::int64_t version_ = 0;
  std::map<std::string, JobId> ids_;
  std::unique_ptr<Scheduler> scheduler_;
  std::map<RunKey, Run> stored_runs_;
  std::map<JobId, JobState> stored_jobs_;
  std::vector<RunKey> starts_;
  std::size_t starts_reported_ = 0;
  std::vector<Notice> notices_;
  std::int64_t deliveries_ = 0;
};

}  // namespace etl::test
