// A job file.

#include "base/json.hpp"
#include "fuzz/target.hpp"
#include "home/settings.hpp"
#include "model/definitions.hpp"

namespace etl::fuzz {
namespace {

// Over a leap day and a change of the clocks.
std::string timetable_of(const Definitions& definitions) {
  const Date first = Date::parse("2024-02-26");
  std::string shown;
  for (const auto& [name, job] : definitions.jobs) {
    const auto own = definitions.calendars.find(job->calendar);
    const Calendar calendar = own == definitions.calendars.end() ? Calendar() : own->second;
    shown += name;
    for (int day = 0; day < 36; ++day) {
      shown += job->frequency.matches(first + day, calendar) ? '+' : '-';
      if (!job->schedule || !job->schedule->fires_on(first + day, calendar)) continue;
      shown += Zone().format(job->schedule->time_for(first + day, Zone()));
    }
  }
  return shown;
}

bool fuzz_job_file(std::string_view input) {
  const Settings settings;
  const Json document = parse_user_json(input, "jobs.json");
  const Proposal proposal = Proposal::read({{"jobs.json", document}}, settings, 1);
  Definitions stored;
  try {
    for (const Definition& part : proposal.parts) stored.add(part, settings);
  } catch (const Error& error) {
    require(false, "a master starts with what was applied", error.what());
  }
  require_same(timetable_of(proposal.definitions), timetable_of(stored), "a restart changes no job's days");
  return true;
}

const bool kJobFileAdded = add_target("job_file", fuzz_job_file);

}  // namespace
}  // namespace etl::fuzz
