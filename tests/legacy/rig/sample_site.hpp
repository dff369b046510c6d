#pragma once

#include "legacy/rig/old_repository.hpp"
#include "legacy/rig/old_system.hpp"

namespace etl::test {

// A site of 15 jobs a system, which uses every kind of trigger and wait. Its business dates are `first` to `last`.
class SampleSite {
 public:
  SampleSite(int systems, Date first, Date last);

  // What the senders bring for a date.
  std::vector<OldRun> deliveries(Date date) const;
  // The date's deliveries arrive and its time triggers fire.
  void begin_night(Date date);

  // The model as it stands, in the repository and in the home's folders.
  void write_repository(OldRepository& repository) const;
  void write_folders(const Home& home) const;
  void write_scripts(const Home& home) const;

  // The data files, then the control file.
  std::vector<std::pair<std::string, std::string>> files_to_send(const OldRun& delivery) const;
  // What the run's scripts add to the file "trace" in the home, in order.
  std::vector<std::string> trace_of(const OldRun& run) const;

  OldSystem model;

 private:
  void add_system(int number);
  void write_definition(OldRepository& repository, const OldJobRow& job) const;
  void write_history(OldRepository& repository, const OldRun& run, bool done) const;

  Date first_;
  Date last_;
  std::vector<std::string> systems_;
};

}  // namespace etl::test
