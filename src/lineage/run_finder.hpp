#pragma once

#include <map>

#include "lineage/graph.hpp"
#include "model/job.hpp"
#include "model/zone.hpp"

namespace etl::lineage {

// The runs behind one date's value, found job by job as a trace reaches them.
class RunFinder {
 public:
  RunFinder(const Database& store, Date date, bool downstream) : store_(store), date_(date), downstream_(downstream) {}

  // Whether the job's run went by this mapping. `after` is the write that the trace came from, if any.
  bool ran_by(const StoredWrite& write, const StoredWrite* after);
  // The attempts of the jobs that were used, with their deliveries.
  Json describe(const std::vector<const StoredWrite*>& used, const Zone& zone) const;

 private:
  struct Dates {
    Date first;
    Date last;
  };
  struct Found {
    Dates dates;
    std::optional<Instant> started;  // of the last attempt
  };

  Dates dates_read(const StoredWrite& reader, const std::string& upstream);

  const Database& store_;
  Date date_;
  bool downstream_;
  std::map<Id, Found> found_;
  std::map<Id, std::vector<Link>> links_;
};

// Null if there is no such job now.
std::optional<Job> read_current_job(const Database& store, const std::string& name);

}  // namespace etl::lineage
