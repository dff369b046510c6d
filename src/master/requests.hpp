#pragma once

#include <map>
#include <string>

#include "api/caller.hpp"
#include "base/json.hpp"
#include "master/attempts.hpp"
#include "master/intake_desk.hpp"

namespace etl {

// A handler checks all it can before it changes anything: an Error that it throws goes back to the caller, and the
// master carries on.
struct Request {
  const Json& arguments;
  const std::string& actor;
  Site& site;
  Spooler& spooler;
  IntakeDesk& desk;
  Attempts* attempts;  // null in a master that serves one request and starts nothing
  const Caller& caller;

  bool flag(const char* name) const { return arguments.value(name, false); }
  std::string text(const char* name) const { return arguments.value(name, ""); }
  JobId job() const;
  // Throws Forbidden if the job is outside the caller's systems. Every run that a command changes passes this.
  void reach(JobId id) const { caller.require_system(site.catalog().job(id).system); }
  bool sees(JobId id) const { return caller.sees(site.catalog().job(id).system); }
  Date date(const char* name = "date") const;
  RunKey run() const { return {job(), date()}; }
  // From --date, or --from and --to.
  std::pair<Date, Date> dates() const;
  // "skipped by alice: no data on holidays"
  std::string attribution(std::string_view verb) const;
};

using RequestHandler = Json (*)(const Request&);

// The operators' commands of api/commands.hpp that the master serves, and the daemons' own requests.
const std::map<std::string, RequestHandler>& request_handlers();

std::map<std::string, RequestHandler> account_handlers();
std::map<std::string, RequestHandler> alert_handlers();

// {"system", "job", "date"}
Json run_object(const World& world, RunKey key);

Json apply_jobs(const Request& request);
Json carry_over_site(const Request& request);

Json request_run(const Request& request);
Json request_rerun(const Request& request);
Json request_backfill(const Request& request);
Json request_skip(const Request& request);
Json request_mark(const Request& request);
Json request_kill(const Request& request);
Json request_hold(const Request& request);
Json request_release(const Request& request);

Json view_why(const Request& request);
Json view_graph(const Request& request);
Json view_forecast(const Request& request);

Json release_folders(const Request& request);
Json remove_history(const Request& request);
Json confirm_ledger_cleaned(const Request& request);

}  // namespace etl
