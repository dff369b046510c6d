// A site whose files all come from Windows.

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "rig/live_site.hpp"
#include "support/saved_forms.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

TEST(SavedFiles, ANightRunsFromUtf16Alone) {
  LiveSite site;
  site.sql("CREATE TABLE stg (id INTEGER, city TEXT); CREATE TABLE done (note TEXT)");
  write_file(site.home().settings_file(), as_utf16(read_file(site.home().settings_file())));
  site.scratch().write("fill.sql",
                       as_utf16("-- 汇总\nDELETE FROM done\nGO\nINSERT INTO done SELECT city || '\n' FROM stg\nGO\n"));
  site.ctl({"apply", site.scratch().write("JOBS.JSON", as_utf16(R"({"system": "T", "jobs": [{"name": "A", "source": "S",
      "steps": [{"plugin": "load", "table": "stg"}, {"plugin": "sql", "file": "fill.sql"}]}]})"))});
  site.up();
  // One byte of 上 is a line feed's.
  const std::string data = as_utf16("1|上海\n2|上饶\n");
  site.drop("城市.dat", data);
  site.drop("dir.S20240603.txt", as_utf16(fmt::format("城市.dat {} 2\n", data.size())));
  ASSERT_EQ(site.wait("A", "2024-06-03"), 0);
  EXPECT_EQ(site.sql("SELECT replace(note, char(10), '.') FROM done ORDER BY 1"), "上海.\n上饶.");
}

TEST(SavedFiles, AWaitNamesTheFileThatWasNearlyListed) {
  LiveSite site;
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["true"]}]})");
  site.up();
  site.drop("a.dat", "1\n");
  const std::map<std::string, std::string> reasons{{"A.DAT 2", "though a.dat has; letter case counts"},
                                                   {"\"a.dat\",2,1", "though a.dat has; a control file has spaces"},
                                                   {"a.dat\u30002", "a full-width space"}};
  for (const auto& each : reasons) {
    site.drop("dir.S20240603", each.first);
    EXPECT_TRUE(eventually([&] { return site.why("A", "2024-06-03").find(each.second) != std::string::npos; }))
        << each.first;
  }
}

TEST(SavedFiles, AShellScriptFromWindowsIsRefusedIfItCannotStartAndElseNoted) {
  LiveSite site;
  const auto script = [&](const std::string& name, const std::string& text) {
    const fs::path path = site.home().app() / "T" / name;
    fs::create_directories(path.parent_path());
    write_file(path, text);
    fs::permissions(path, fs::perms::owner_all);
  };
  script("A/bin/a0100.sh", "touch ran\n");
  script("A/bin/a0200.sh", "#!/bin/sh\r\ntouch ran\r\n");
  script("B/bin/b0200.sh", "\uFEFF#!/bin/sh\necho ran for $1\n");
  site.apply(R"({"name": "A"}, {"name": "B"})");
  site.up();
  for (const char* job : {"T.A", "T.B"}) site.ctl({"run", job, "--date", "2024-06-03"});
  EXPECT_EQ(site.wait("A", "2024-06-03"), 1);
  EXPECT_THAT(site.why("A", "2024-06-03"), HasSubstr("a0200.sh ends its lines with CRLF"));
  EXPECT_EQ(site.wait("B", "2024-06-03"), 0);
  EXPECT_THAT(site.ctl({"logs", "T.B", "--date", "2024-06-03"}),
              testing::AllOf(HasSubstr("a byte order mark"), HasSubstr("ran for 2024-06-03")));
  EXPECT_FALSE(fs::exists(site.home().root() / "ran"));
}

TEST(SavedFiles, ACommandWithWindowsLineEndsIsNotCalledMissing) {
  const TempFolder folder;
  const fs::path script = folder.write("report", "#!/bin/sh\r\ntrue\r\n");
  fs::permissions(script, fs::perms::owner_all);
  EXPECT_THAT([&] { run_program({.argv = {script}}); }, testing::ThrowsMessage<Error>(HasSubstr("with CRLF")));
}

TEST(SavedFiles, ALoadSaysWhatASpreadsheetDid) {
  const LiveSite site;
  site.sql("CREATE TABLE texts (id TEXT, fee TEXT); CREATE TABLE fees (id INTEGER, fee DECIMAL(12,2))");
  const auto load = [&](const char* table, std::string_view content, const char* option = "skip_rows=0") {
    return site.try_ctl({"load", site.scratch().write("f", content), "--table", table, "--option", option}).err;
  };
  EXPECT_THAT(load("texts", "ID|Fee\n1|2\n"), HasSubstr(R"(is "header": true missing?)"));
  EXPECT_EQ(site.sql("SELECT count(*) FROM texts"), "0");
  EXPECT_THAT(load("fees", "1.23E+11|2\n"), HasSubstr("a spreadsheet drops digits"));
  EXPECT_THAT(load("fees", "\"1\"|2\n"), HasSubstr(R"("quote" declares)"));
  EXPECT_THAT(load("fees", "1|2\u00A0\n"), HasSubstr("it has a no-break space"));
  load("fees", "1\u00A0000|1\u202F234.50\n", "thousands= ");
  EXPECT_EQ(site.sql("SELECT * FROM fees"), "1000|1234.50");
}

}  // namespace
}  // namespace etl::test
