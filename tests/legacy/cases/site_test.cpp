// A whole site moves over in the middle of a night, and goes on as the old system would have.

#include <gmock/gmock.h>

#include <algorithm>

#include "base/text.hpp"
#include "legacy/rig/sample_site.hpp"

namespace etl::test {
namespace {

class MovedSite : public testing::TestWithParam<std::string> {
 protected:
  static constexpr int kDates = 35;
  static constexpr int kDatesBefore = 9;

  // Leaves runs done, runs in `queue`, triggers in `receive` and rows in ETL_Job_Queue.
  void run_old_system_into_the_first_night() {
    for (Date date = first - kDatesBefore; date < first; ++date) {
      old.begin_night(date);
      old.model.run_to_rest();
    }
    old.begin_night(first);
    for (const std::size_t runs : {12, 6}) {
      old.model.receiver_pass();
      old.model.master_pass(runs);
    }
    runs_before = old.model.runs.size();
    ASSERT_TRUE(std::ranges::any_of(old.model.queue, [](const OldRun& run) { return !run.files.empty(); }));
    ASSERT_FALSE(old.model.job_queue.empty());
    ASSERT_FALSE(old.model.receive.empty());
  }

  // Says whether all that the model has run so far has left its trace.
  bool live_site_catches_up() {
    for (; runs_counted < old.model.runs.size(); ++runs_counted) {
      for (const std::string& line : old.trace_of(old.model.runs[runs_counted])) bytes_expected += line.size() + 1;
    }
    return eventually([&] { return fs::file_size(trace) >= bytes_expected; });
  }

  void run_nights() {
    runs_counted = runs_before;
    for (Date date = first; date <= last; ++date) {
      if (date > first) {
        old.begin_night(date);
        for (const OldRun& delivery : old.deliveries(date)) {
          for (const auto& [name, content] : old.files_to_send(delivery)) site.drop(name, content);
        }
      }
      old.model.run_to_rest();
      if (!live_site_catches_up()) return ADD_FAILURE() << "the night of " << date.iso() << " did not end";
    }
  }

  void check_runs_order_and_arguments() {
    const std::string text = read_file(trace);
    std::map<std::string, std::size_t> places;
    for (const std::string_view line : split(trim(text), '\n'))
      EXPECT_TRUE(places.emplace(line, places.size() + 1).second) << "twice: " << line;
    // Where each run's last line is. A virtual job ends with the last run that it waited for.
    std::vector<std::size_t> ends(old.model.runs.size());
    for (std::size_t number = runs_before; number < ends.size(); ++number) {
      const OldRun& run = old.model.runs[number];
      for (const std::size_t earlier : run.after) ends[number] = std::max(ends[number], ends[earlier]);
      for (const std::string& line : old.trace_of(run)) {
        const auto found = places.extract(line);
        ASSERT_TRUE(found) << "missing: " << line << "\n" << site.ctl({"why", run.job, "--date", run.date.iso()});
        EXPECT_GT(found.mapped(), ends[number]) << "too early: " << line;
        ends[number] = found.mapped();
      }
    }
    EXPECT_THAT(places, testing::IsEmpty()) << "the old system would not have run these";
  }

  // Old and new history make one table, and the jobs stand where the model's do.
  void check_views() {
    std::vector<std::string> sessions;
    std::vector<std::string> standing;
    std::size_t files = 0;
    for (const OldRun& run : old.model.runs) {
      files += run.files.size();
      if (!run.job.ends_with(".ALL"))
        sessions.push_back(fmt::format("{} {} {} Done", run.job, run.date.iso(), run.session));
    }
    for (const auto& [id, job] : old.model.jobs) {
      if (job.status == "Done") standing.push_back(fmt::format("{} {}", id, job.last_date->iso()));
    }
    std::ranges::sort(sessions);
    const auto query = [&](const std::string& sql) { return query_store(site.home().store_file(), sql); };
    const std::string status =
        "SELECT printf('%s.%s %s %d %s', ETL_System, ETL_Job, TXDate, JobSessionID, JobStatus) FROM ETL_Job_Status "
        "WHERE ETL_Job != 'all' ORDER BY 1";
    EXPECT_TRUE(eventually([&] { return query(status) == join(sessions, "\n"); }));
    EXPECT_EQ(query("SELECT printf('%s.%s %s', ETL_System, ETL_Job, Last_TXDate) FROM ETL_Job "
                    "WHERE Last_JobStatus = 'Done' ORDER BY 1"),
              join(standing, "\n"));
    EXPECT_EQ(query("SELECT count(*), count(DISTINCT ReceivedFile) FROM ETL_Received_File"),
              fmt::format("{0}|{0}", files));
  }

  const Date last = today_at_noon() - 1;
  const Date first = last - (kDates - 1);
  SampleSite old{20, first - kDatesBefore, last};
  LiveSite site{noon_settings()};
  const fs::path trace = site.home().root() / "trace";
  std::size_t runs_before = 0;
  std::size_t runs_counted = 0;
  std::size_t bytes_expected = 0;
};

TEST_P(MovedSite, RunsWhatTheOldSystemWouldHave) {
  ASSERT_NO_FATAL_FAILURE(run_old_system_into_the_first_night());
  {
    OldRepository repository(GetParam());
    old.write_repository(repository);
    old.write_folders(site.home());
    old.write_scripts(site.home());
    const Json result = site.json(repository.import_into(site));
    ASSERT_EQ(result["jobs"], 300);
    EXPECT_EQ(result["attempts"], runs_before);
    EXPECT_EQ(result["adopted"].size(), old.model.queue.size());
  }
  // Nothing may send mail from here.
  Json settings = Json::parse(read_file(site.home().settings_file()));
  EXPECT_EQ(settings["alerts"]["rules"][0]["jobs"].size(), 20);
  settings.erase("alerts");
  write_file(site.home().settings_file(), settings.dump());

  write_file(trace, "");
  site.environment["AUTO_DATADB"] = "PDATA";
  site.up();
  run_nights();
  ASSERT_NO_FATAL_FAILURE(check_runs_order_and_arguments());
  check_views();
  check_runs_order_and_arguments();
  RecordProperty("runs", static_cast<int>(old.model.runs.size() - runs_before));
}

INSTANTIATE_TEST_SUITE_P(On, MovedSite, testing::Values("sqlite", "postgresql"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace etl::test
