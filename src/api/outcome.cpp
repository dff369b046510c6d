#include "api/outcome.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "spool/control_file.hpp"

namespace etl {
namespace {

bool correction_is_arriving(const Home& home, const Reports& reports, const std::string& job, Date date) {
  const Date today = reports.zone().day_of(wall_clock());
  return std::ranges::any_of(fs::directory_iterator(home.area(Area::Receive)), [&](const fs::directory_entry& entry) {
    const auto name = ControlName::parse(entry.path().filename().native(), today);
    return name && name->date() == date &&
           reports.store().number("SELECT count(*) FROM deliveries WHERE source = ? AND date = ? AND job_id = ?",
                                  name->source, date, reports.job_id(job)) > 0;
  });
}

}  // namespace

Json run_outcome(Gateway& gateway, const Json& arguments) {
  const Reports& reports = gateway.reports();
  const std::string job = arguments["job"];
  const Date date = arguments["date"];
  const std::string status = reports.run_status(job, date);
  // The correction may have been taken in between the two looks.
  const bool is_final = status == "done" || ((status == "failed" || status == "skipped") &&
                                             !correction_is_arriving(gateway.home(), reports, job, date) &&
                                             reports.run_status(job, date) == status);
  return {{"status", is_final ? status : ""}};
}

}  // namespace etl
