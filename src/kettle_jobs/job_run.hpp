#pragma once

#include <atomic>
#include <mutex>

#include "kettle_jobs/job.hpp"
#include "kettle_jobs/job_picture.hpp"
#include "kettle_jobs/plan.hpp"

namespace etl::kettle {

class LogTables;

// One run of one job.
class JobRun {
 public:
  // Throws if something is unsupported. `parent` is the job whose entry this one is.
  JobRun(Site& site, flow::Session& session, const Element& root, const Call& call, JobRun* parent = nullptr);

  // Needs the turn.
  Result run();
  bool is_stopped() const { return stopped || (parent != nullptr && parent->is_stopped()); }
  JobRun& outermost() { return parent != nullptr ? parent->outermost() : *this; }

  Site& site;
  flow::Session& session;
  const Element root;
  const Call& call;
  JobRun* const parent;
  const std::string name;
  const std::vector<PlannedEntry> plan;
  // Parallel branches are threads, of which only the one that holds this may touch a job or the session. A branch lets
  // go while it waits for a program, a server or the clock.
  const std::shared_ptr<std::mutex> turn;
  JobPicture picture;

  std::atomic<bool> stopped = false;
  ParameterMap passed;            // the parameters that its caller gave values to
  std::vector<std::string> path;  // the last entries that ran, with their outcomes

 private:
  struct Visit {
    std::size_t entry;
    std::int64_t number;  // of hops from the start
    Result result;
  };

  Result walk(Visit first);
  void execute(Visit& visit);
  std::vector<Visit> successors(Visit& visit) const;
  void fork(std::vector<Visit> branches, Result& result);

  LogTables* log_ = nullptr;
  int threads_ = 0;
};

// While it lives, other branches may have the turn.
class Aside {
 public:
  explicit Aside(JobRun& job) : turn_(*job.turn) {
    job.outermost().picture.flush();
    turn_.unlock();
  }
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;
  ~Aside() { turn_.lock(); }

 private:
  std::mutex& turn_;
};

}  // namespace etl::kettle
