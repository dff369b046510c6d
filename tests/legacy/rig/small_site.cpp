#include "legacy/rig/small_site.hpp"

#include "base/text.hpp"

namespace etl::test {

void SmallSite::job(const std::string& name, const std::string& changes) {
  old.add("ETL_Job", "TST", name, 0, "D", 1, "Done", "2024-06-03", 3);
  old.add("ETL_Job_Source", name, "TST", name, name);
  old.add("ETL_Job_TimeWindow", "TST", name, "Y", 0, 23);
  if (!changes.empty()) changes_ += fmt::format("UPDATE ETL_Job SET {} WHERE ETL_Job = '{}';", changes, name);
  const fs::path script = site.home().app() / "TST" / name / "bin" / (to_lower(name) + "0200.sh");
  fs::create_directories(script.parent_path());
  write_file(script, fmt::format("#!/bin/sh\ncd \"$AUTO_HOME/DATA/process\"\ndate=$1\nshift\n"
                                 "echo {} $date $(cat /dev/null \"$@\") >>\"$AUTO_HOME/trace\"\n",
                                 name));
  fs::permissions(script, fs::perms::owner_all);
}

void SmallSite::place(const std::string& folder, const std::string& job, const std::string& date,
                      const std::string& file, const std::string& content) const {
  const fs::path path = site.home().root() / "DATA" / folder;
  fs::create_directories(path);
  write_file(path / file, content);
  write_file(path / fmt::format("TST_{}_{}.dir", job, date), fmt::format("{} {}\n", file, content.size()));
}

std::vector<std::string> SmallSite::import_arguments(const std::vector<std::string>& more) {
  old.execute(std::exchange(changes_, {}));
  std::vector<std::string> arguments = old.import_into(site);
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

std::vector<std::string> SmallSite::findings(const std::string& topic) const {
  std::vector<std::string> found;
  for (const Json& finding : result["findings"]) {
    const std::string detail = finding["detail"];
    if (finding["topic"] == topic)
      found.push_back(finding["subject"].get<std::string>() + (detail.empty() ? "" : ": ") + detail);
  }
  return found;
}

Json SmallSite::definition(const std::string& name) const {
  Json file = parse_user_json(read_file(site.scratch().path() / "jobs/TST/jobs.json"), "jobs.json");
  for (Json& job : file["jobs"]) {
    if (job["name"] != name) continue;
    for (const char* key : {"name", "source", "allow_gaps", "keeps_dates"}) job.erase(key);
    return job;
  }
  return nullptr;
}

int SmallSite::wait(const std::string& job, const std::string& date) const {
  return site.try_ctl({"wait", "TST." + job, "--date", date, "--timeout", "60"}).exit_code;
}

std::string SmallSite::trace() const {
  const fs::path file = site.home().root() / "trace";
  return fs::exists(file) ? read_file(file) : "";
}

std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> contents;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return contents;
}

}  // namespace etl::test
