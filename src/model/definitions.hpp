#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "model/job.hpp"

namespace etl {

struct Settings;

// One applied piece of the job files, as the store keeps it.
struct Definition {
  enum class Kind { System, Calendar, Job };

  Kind kind = Kind::Job;
  std::string name;
  std::string body;  // JSON
  std::int64_t version = 0;
};

std::string_view kind_name(Definition::Kind kind);

// Everything that is defined. Copies share the parsed jobs.
struct Definitions {
  std::map<std::string, System> systems;
  std::map<std::string, Calendar> calendars;
  std::map<std::string, std::shared_ptr<const Job>> jobs;

  void add(const Definition& definition, const Settings& settings);
};

struct JobFile {
  std::string path;
  const Json& document;
};

// What a set of job files says, each part checked by itself.
struct Proposal {
  Definitions definitions;
  std::vector<Definition> parts;
  std::map<std::string, std::string> file_of_job;

  static Proposal read(const std::vector<JobFile>& files, const Settings& settings, std::int64_t version);
};

}  // namespace etl
