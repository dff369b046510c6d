#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "kettle_base/result.hpp"
#include "kettle_jobs/plan.hpp"

namespace etl::kettle {

// A job's entries and hops in the form of a flow's picture. An entry that runs a transformation or a job has the last
// picture of that as "inner".
class JobPicture {
 public:
  using Show = std::function<void(const Json& picture)>;

  JobPicture(const std::string& name, const std::vector<PlannedEntry>& plan);
  ~JobPicture();

  void begin(std::size_t entry);
  void end(std::size_t entry, const Result& result, bool failed);
  // Where the picture of what the entry runs is to go; empty if nobody watches.
  Show inner(std::size_t entry);
  // Shows it now, however recently it was shown.
  void flush();

  Show show;
  Millis spacing = 0;  // between showings

 private:
  Json& step(std::size_t entry);
  void changed();

  std::unique_ptr<Json> picture_;
  std::vector<Millis> begun_;
  Millis start_ = steady_clock();
  Millis shown_ = 0;
  bool behind_ = false;
};

}  // namespace etl::kettle
