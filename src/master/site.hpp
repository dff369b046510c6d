#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "home/settings.hpp"
#include "schedule/scheduler.hpp"
#include "store/run_table.hpp"

namespace etl {

struct Caller;
struct Destination;

// The home as the master sees it: the store, and the scheduler restored from it.
// Writes join one transaction, which the master commits before anything is moved, started or answered.
class Site {
 public:
  Site(Home home_folder, Settings home_settings);

  const World& world() const { return scheduler->world(); }
  const Catalog& catalog() const { return *world().catalog; }
  RunBook& book() { return scheduler->book(); }

  void record_event(std::string_view kind, std::optional<JobId> job, std::optional<Date> date,
                    const std::string& message);
  void record_audit(const Caller& caller, std::string_view command, const Json& arguments, std::string_view system);
  // Queues the alerts that the rules ask for. Every event is announced, and so are done runs and rejects.
  void announce(std::string_view kind, std::optional<JobId> job, std::optional<Date> date, const std::string& message);
  void enqueue(const std::set<Destination>& destinations, std::string_view kind, std::string_view job,
               std::optional<Date> date, const std::string& message);
  void record(const Decisions& decisions);

  const Home home;
  const Settings settings;
  const std::unique_ptr<Database> store;
  const std::string home_id;
  JobIds job_ids;

 private:
  StoreArchive archive_;

 public:
  const std::unique_ptr<Scheduler> scheduler;
};

}  // namespace etl
