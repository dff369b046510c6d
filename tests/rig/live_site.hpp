#pragma once

#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/process.hpp"
#include "home/home.hpp"
#include "support/eventually.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

fs::path program(const std::string& name);
// A loopback port that was free a moment ago.
int free_port();

// A new home with the real programs, driven as a user drives them. A helper that fails throws with what etlctl said.
class LiveSite {
 public:
  // `settings` is merged over defaults that suit tests: free ports and a short settle time.
  // The home is made under `parent`, if one is given.
  explicit LiveSite(const std::string& settings = "{}", const fs::path& parent = {});
  LiveSite(const LiveSite&) = delete;
  LiveSite& operator=(const LiveSite&) = delete;
  // Ends the daemons, and every process of the home's attempts.
  ~LiveSite();

  const Home& home() const { return home_; }
  const TempFolder& scratch() const { return scratch_; }
  // Added for every program started from now on.
  std::map<std::string, std::string> environment;

  // Starts `etlctl up`; `up` also waits until all is ready.
  void start();
  void up();
  void down();
  // SIGKILL for all at once, slaves and steps included.
  void kill_everything();
  // Waits until the daemon is ready.
  pid_t pid_of(const std::string& daemon) const;
  std::vector<pid_t> slaves() const;
  std::string daemon_output() const;

  Finished try_ctl(std::vector<std::string> arguments) const;
  std::string ctl(const std::vector<std::string>& arguments) const;
  Json json(std::vector<std::string> arguments) const;
  // `jobs` is the inside of the "jobs" list of the system T; `more` adds members to the file, as in `"keep": {...},`.
  fs::path job_file(const std::string& jobs, const std::string& more = "") const;
  void apply(const std::string& jobs, const std::string& more = "") const { ctl({"apply", job_file(jobs, more)}); }
  // Rows as lines, fields separated by |, with no last newline.
  std::string sql(const std::string& statement) const;

  // Renames a file into receive.
  void drop(const std::string& name, std::string_view content) const;
  // The data file, then a control file with its size.
  void deliver(const std::string& source, const std::string& date, const std::string& name,
               std::string_view content) const;

  // The exit code of `etlctl wait` for T.<job>.
  int wait(const std::string& job, const std::string& date) const;
  // The run's row of `etlctl status`; its status is "absent" if there is none.
  Json run(const std::string& job, const std::string& date) const;
  [[nodiscard]] bool reaches(const std::string& job, const std::string& date, const std::string& status) const;
  std::string why(const std::string& job, const std::string& date) const {
    return ctl({"why", "T." + job, "--date", date});
  }
  std::vector<std::string> events(const std::string& kind) const;

  // Every file under an area, by name.
  std::multimap<std::string, fs::path> files(Area area) const;
  [[nodiscard]] bool arrives(Area area, const std::string& name, std::size_t copies = 1) const;
  // Waits until the control file is set aside there, and returns its reason.
  std::string reason(Area area, const std::string& control) const;

 private:
  TempFolder scratch_;
  Home home_;
  pid_t up_ = 0;
};

// Holds a command step until the test lets it go on.
class Gate {
 public:
  Gate(const LiveSite& site, const std::string& name = "gate");

  // The step, as JSON, with `more` members. It exits with the code given to `open`.
  std::string step(const std::string& more = "") const;
  // Waits until this many steps in all have come to the gate.
  [[nodiscard]] bool entered(std::size_t count = 1) const;
  std::vector<pid_t> entrants() const;
  // Lets one step through, now or when it comes.
  void open(int exit_code = 0) const;

 private:
  fs::path path_;
  Fd pipe_;
};

bool is_alive(pid_t pid);

}  // namespace etl::test
