#pragma once

#include <map>
#include <string>
#include <vector>

#include "mapping/mapping.hpp"
#include "master/requests.hpp"

namespace etl {

// {results: [{id, mapping}]}, from etllineage.
Json record_derived(const Request& request);

// The part of one application that concerns lineage: declared maps, removed steps and descriptions.
class LineageChanges {
 public:
  explicit LineageChanges(Site& site) : site_(site) {}

  // These check, and change nothing. The first returns whether the file is one of descriptions.
  bool take_descriptions(const std::string& path, const Json& document);
  void take_job(const Definition& job, const std::string& file);
  // The systems whose descriptions differ from those applied.
  std::vector<std::string> redescribed() const;

  // After the new catalog is set. `retired` are the jobs that were changed or removed.
  void commit(const Definitions& before, const std::vector<std::string>& retired, std::int64_t version);

 private:
  void retire_steps(const std::string& name, const Job& old);

  Site& site_;
  std::map<std::string, std::map<std::string, std::string>> descriptions_;  // by system and name
  std::map<std::string, lineage::Mapping> declared_;
};

}  // namespace etl
