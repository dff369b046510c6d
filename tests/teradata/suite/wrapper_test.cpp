// Logon files, and an old Perl wrapper from delivery to result.

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "data/support/server.hpp"
#include "rig/live_site.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Logon, FilesAreWrittenAsTheOriginalDidAndBecomeConnections) {
  LiveSite site;
  const fs::path etc = site.home().root() / "etc";
  const fs::path ice_code = site.home().root() / "bin/IceCode.exe";
  EXPECT_EQ(run_program({.argv = {ice_code, "-e", "etl", "etl"}}).out, "HCLGEPEHAGJCAELH");
  EXPECT_EQ(run_program({.argv = {ice_code, "-d", "HCLGEPEHAGJCAELH", "etl"}}).out, "etl");
  EXPECT_EQ(run_program({.argv = {ice_code, ".LOGON etl,secret;"}}).exit_code, 1);

  site.environment["ETL_PASSWORD"] = "secret123";
  site.ctl({"logon", "write", "LOAD", "--user", "loader_user"});
  const std::string line = read_file(etc / "LOGON_LOAD");
  EXPECT_EQ(line, ".LOGON loader_user,COLBMMJILMFPFEKIAMBGOIMGGNBPEBJH;\n");
  EXPECT_EQ(run_program({.argv = {ice_code, line}}).out, ".LOGON loader_user,secret123;\n");
  EXPECT_THAT(site.try_ctl({"logon", "write", "LOGON_LOAD", "--user", "x"}).err, HasSubstr("--replace"));

  fs::remove(ice_code);
  write_file(ice_code, "the site's own");
  site.ctl({"init"});
  site.ctl({"logon", "write", "LOAD", "--user", "loader_user", "--replace"});
  EXPECT_EQ(read_file(ice_code), "the site's own");

  write_file(etc / "LOGON_FE", "\xEF\xBB\xBF.logon etl, HCLGEPEHAGJCAELH ;\r\n");
  const std::string odbc = "Driver=SQLite3;Database=" + (site.scratch().path() / "dw").native();
  for (int time = 0; time < 2; ++time)
    EXPECT_THAT(site.ctl({"logon", "convert", "--odbc", odbc}), Not(HasSubstr("secret123")));
  EXPECT_EQ(read_file(etc / "secrets/load"), "secret123\n");
  EXPECT_EQ(site.ctl({"sql", "SELECT 7", "--connection", "fe"}), "7\n");
  EXPECT_THAT(site.try_ctl({"logon", "convert", "FE", "--odbc", "DSN=other"}).err,
              HasSubstr("another connection called fe"));
}

TEST(Wrapper, LoadsAndTransformsAGbkDeliveryOnPostgresqlAsTheStepsDo) {
  const Server server("postgresql", {"-F"});
  const ConnectionSettings given = server.settings();
  Json settings{{"encoding", "gbk"}};
  settings["connections"]["warehouse"] = {
      {"odbc", given.odbc}, {"user", given.user}, {"password_file", given.password_file.native()}};
  // The logon file alone opens this one.
  settings["connections"]["dw"]["odbc"] = given.odbc;
  LiveSite site(settings.dump());
  site.sql("CREATE ROLE old LOGIN SUPERUSER PASSWORD 'hunter2'");
  site.environment["ETL_PASSWORD"] = "hunter2";
  site.ctl({"logon", "write", "DW", "--user", "dw/old"});
  site.environment.erase("ETL_PASSWORD");
  site.environment["PATH"] = (install_prefix() / "lib/etlauto/teradata").native() + ":/usr/bin:/bin";
  site.environment["AUTO_HOME"] = site.home().root();
  site.sql(
      "CREATE TABLE cdr (cdr_id BIGINT NOT NULL, imsi BIGINT, caller VARCHAR(20), callee VARCHAR(20), cust_name "
      "VARCHAR(32), city VARCHAR(32), call_date DATE, call_time TIME, duration INT, fee DECIMAL(12,2), call_type "
      "CHAR(2), area_code VARCHAR(4), cell_id INT, roam_flag CHAR(1)); CREATE TABLE native (LIKE cdr);"
      "CREATE TABLE fees (tx_date DATE, city VARCHAR(32), call_type CHAR(2), calls INT, fee DECIMAL(18,2))");
  site.scratch().write("home/APP/T/CDR/bin/cdr0100.pl", read_file(ETL_SOURCE_DIR "/tests/teradata/scripts/cdr0100.pl"));
  site.apply(R"({"name": "CDR", "source": "CDR"},
                {"name": "NATIVE", "source": "NATIVE",
                 "steps": [{"plugin": "load", "table": "native", "distinct": true, "max_rejects": 1}]})");
  site.up();

  const auto record = [](const char* id, const char* fee) {
    return fmt::format("{}|46000|139|138|\xAB\x7C\xD5\x5C|\xB1\xB1\xBE\xA9|2024-06-01|08:00:00|60|{}|01|010||N\n", id,
                       fee);
  };
  const fs::path first = site.scratch().write("a.dat", record("1", "1.25") + record("2", "2"));
  const fs::path second = site.scratch().write("b.dat", record("1", "1.25") + record("3", "4") + record("4", "free"));
  for (const char* source : {"CDR", "NATIVE"}) {
    site.ctl({"send", source, first, second, "--date", "2024-06-01"});
    ASSERT_EQ(site.wait(source, "2024-06-01"), 0)
        << site.ctl({"logs", std::string("T.") + source, "--date", "2024-06-01"});
  }
  EXPECT_EQ(site.sql("SELECT * FROM cdr ORDER BY 1"), site.sql("SELECT * FROM native ORDER BY 1"));
  EXPECT_EQ(site.sql("SELECT DISTINCT cust_name FROM cdr"), "珅誠");
  EXPECT_EQ(site.sql("SELECT * FROM fees"), "2024-06-01|北京|01|3|7.25");
  EXPECT_EQ(site.sql("SELECT tableowner FROM pg_tables WHERE tablename LIKE 'cdr_err_'"), "old");
  const Finished counts = run_program({.argv = {"sqlite3", "-readonly", site.home().store_file(),
                                                "SELECT inserted, duplicate, er1, er2 FROM record_logs"}});
  EXPECT_EQ(counts.out, "3|1|1|0\n");
  for (const auto& entry : fs::recursive_directory_iterator(site.home().log())) {
    EXPECT_THAT(entry.is_regular_file() ? read_file(entry.path()) : "", Not(HasSubstr("hunter2"))) << entry.path();
  }
}

}  // namespace
}  // namespace etl::test
