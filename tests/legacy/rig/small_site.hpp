#pragma once

#include "legacy/rig/old_repository.hpp"

namespace etl::test {

// A few jobs of the system TST under ETL Automation, in a home that is ready for their import.
class SmallSite {
 public:
  explicit SmallSite(const std::string& kind = "sqlite") : old(kind) {}

  // A daily job that has done 2024-06-03, with a source of its own name and a script that notes its arguments and
  // rows in the home's file "trace". `changes` is what an UPDATE of its row sets.
  void job(const std::string& name, const std::string& changes = "");
  void stream(const std::string& from, const std::string& to) { old.add("ETL_Job_Stream", "TST", from, "TST", to, 1); }
  void depends(const std::string& job, const std::string& on) {
    old.add("ETL_Job_Dependency", "TST", job, "TST", on, 1);
  }
  // A data file and its .dir file, in a folder under DATA.
  void place(const std::string& folder, const std::string& job, const std::string& date, const std::string& file,
             const std::string& content) const;

  std::vector<std::string> import_arguments(const std::vector<std::string>& more = {});
  Json import(const std::vector<std::string>& more = {}) { return result = site.json(import_arguments(more)); }
  // The last import's findings, as "subject: detail".
  std::vector<std::string> findings(const std::string& topic) const;
  // From the job file, less the keys that nearly every imported job has.
  Json definition(const std::string& name) const;
  std::string query(const std::string& sql) const { return query_store(site.home().store_file(), sql); }
  int wait(const std::string& job, const std::string& date) const;
  std::string trace() const;

  OldRepository old;
  LiveSite site{noon_settings()};
  Json result;

 private:
  std::string changes_;
};

// Each file under the folder, with its content.
std::map<fs::path, std::string> contents_of(const fs::path& folder);

}  // namespace etl::test
