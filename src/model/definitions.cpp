#include "model/definitions.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "home/settings.hpp"
#include "model/job_reader.hpp"

namespace etl {
namespace {

using Kind = Definition::Kind;

const std::vector<std::string_view> kFileKeys{"$schema", "system", "description", "params",
                                              "keep",    "jobs",   "calendars",   "cluster"};

System read_system(const ObjectReader& reader, const Settings& settings, std::int64_t version) {
  reader.text("description");
  return {read_name(reader.required_text("system"), reader.where("system")), version, read_parameters(reader),
          read_retention(reader, settings.keep), read_placement(reader)};
}

// A stored one is not held to the limit, since the master must start with whatever was once applied.
Calendar read_new_calendar(const Json& body, const std::string& where) {
  constexpr std::size_t kMostDays = 100'000;
  Calendar calendar = Calendar::read(body, where);
  if (calendar.holidays.size() + calendar.working_days.size() > kMostDays)
    fail("{} has more than the limit of {} days", where, kMostDays);
  return calendar;
}

class ProposalReader {
 public:
  ProposalReader(const Settings& settings, std::int64_t version) : settings_(settings), version_(version) {}

  void read(const JobFile& file) {
    const ObjectReader reader(file.document, file.path, kFileKeys);
    for (const auto& [name, body] : reader.members("calendars")) {
      const std::string where = fmt::format("{}: calendar \"{}\"", file.path, name);
      proposal_.definitions.calendars[name] = read_new_calendar(*body, where);
      merge(calendars_[name], *body, where);
    }
    if (reader.has("calendars") && !reader.has("system") && !reader.has("jobs")) return;

    const std::string system = read_system(reader, settings_, version_).name;
    Json header = Json::object();
    header["system"] = system;
    for (const char* key : {"description", "params", "keep", "cluster"}) {
      if (reader.has(key)) header[key] = *reader.find(key);
    }
    merge(systems_[system], header, file.path);
    // A missing list would otherwise read as "remove every job".
    if (!reader.has("jobs")) reader.reject("jobs", "is required");
    for (const Json* body : reader.items("jobs")) add_job(*body, system, file.path);
  }

  Proposal finish() {
    for (const auto& [name, body] : systems_) {
      proposal_.definitions.add(proposal_.parts.emplace_back(Definition{Kind::System, name, dump_json(body), version_}),
                                settings_);
    }
    for (const auto& [name, body] : calendars_) {
      proposal_.parts.push_back({Kind::Calendar, name, dump_json(body), version_});
    }
    return std::move(proposal_);
  }

 private:
  // A system may be spread over several files, as long as they agree.
  static void merge(Json& whole, const Json& part, const std::string& where) {
    if (whole.is_null()) whole = Json::object();
    for (const auto& [key, value] : part.items()) {
      if (whole.contains(key) && whole[key] != value) fail("{}: \"{}\" differs from another file's", where, key);
      whole[key] = value;
    }
  }

  void add_job(const Json& body, const std::string& system, const std::string& path) {
    auto job = std::make_shared<Job>(read_job(body, system, path));
    job->version = version_;
    const auto [other, added] = proposal_.file_of_job.emplace(job->name, path);
    if (!added) fail("{}: job {} is already defined in {}; rename one", path, job->name, other->second);
    proposal_.parts.push_back({Kind::Job, job->name, dump_json(body), version_});
    proposal_.definitions.jobs[job->name] = job;
  }

  const Settings& settings_;
  std::int64_t version_;
  Proposal proposal_;
  std::map<std::string, Json> systems_;
  std::map<std::string, Json> calendars_;
};

}  // namespace

std::string_view kind_name(Kind kind) {
  return kind == Kind::System ? "system" : kind == Kind::Calendar ? "calendar" : "job";
}

void Definitions::add(const Definition& definition, const Settings& settings) {
  const std::string origin = "the store";
  const Json body = Json::parse(definition.body);
  if (definition.kind == Kind::System) {
    systems[definition.name] = read_system(ObjectReader(body, origin, kFileKeys), settings, definition.version);
  } else if (definition.kind == Kind::Calendar) {
    calendars[definition.name] = Calendar::read(body, origin);
  } else {
    auto job = std::make_shared<Job>(read_job(body, definition.name.substr(0, definition.name.find('.')), origin));
    job->version = definition.version;
    jobs.insert_or_assign(jobs.end(), definition.name, std::move(job));
  }
}

Proposal Proposal::read(const std::vector<JobFile>& files, const Settings& settings, std::int64_t version) {
  ProposalReader reader(settings, version);
  for (const JobFile& file : files) reader.read(file);
  return reader.finish();
}

}  // namespace etl
