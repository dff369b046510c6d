// doctor, backup and restore, completion, installing and the example.

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "rig/live_site.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kJob = R"({"name": "A", "source": "S", "steps": [{"plugin": "load", "table": "t"}]})";

std::string succeed(const std::vector<std::string>& argv) {
  const Finished finished = run_program({.argv = argv});
  EXPECT_EQ(finished.exit_code, 0) << finished.out << finished.err;
  return finished.out;
}

TEST(Doctor, PassesAGoodHomeAndNamesEachProblemOfABadOne) {
  LiveSite good;
  good.up();
  EXPECT_THAT(good.ctl({"doctor"}), AllOf(ContainsRegex("ok +connection warehouse"), ContainsRegex("ok +daemons")));

  const LiveSite bad(R"({"connections": {"dw": {"odbc": "Driver=NoSuchDriver"}}})");
  fs::permissions(bad.home().plugins(), fs::perms::all);
  const Finished doctor = bad.try_ctl({"doctor"});
  EXPECT_EQ(doctor.exit_code, 1);
  EXPECT_THAT(doctor.out, AllOf(ContainsRegex("problem +connection dw: .*NoSuchDriver"),
                                ContainsRegex("problem +permissions: .*plugins"), ContainsRegex("warning +daemons")));
}

TEST(Backup, OfALiveStoreIsRestoredWithJobsHeldAndLoadsNothingTwice) {
  LiveSite site;
  site.sql("CREATE TABLE t (id INTEGER)");
  site.apply(kJob);
  site.up();
  site.deliver("S", "2024-06-01", "1.dat", "1\n");
  ASSERT_EQ(site.wait("A", "2024-06-01"), 0);
  const fs::path backup = site.scratch().path() / "backup.db";
  site.ctl({"backup", backup});
  site.deliver("S", "2024-06-02", "2.dat", "2\n");
  ASSERT_EQ(site.wait("A", "2024-06-02"), 0);
  EXPECT_THAT(site.try_ctl({"backup", backup}).err, HasSubstr("replaces nothing"));
  EXPECT_THAT(site.try_ctl({"restore", backup}).err, HasSubstr("stop the daemons first"));

  site.down();
  EXPECT_THAT(site.try_ctl({"restore", site.home().warehouse_file()}).err, HasSubstr("not an etlauto store"));
  EXPECT_EQ(site.json({"status"}).size(), 2U);
  site.ctl({"restore", backup});
  site.up();
  EXPECT_EQ(site.json({"status"}).size(), 1U);
  site.deliver("S", "2024-06-02", "2.dat", "2\n");
  EXPECT_THAT(site.why("A", "2024-06-02"), HasSubstr("held since the store was restored"));
  site.ctl({"release", "T"});
  EXPECT_EQ(site.wait("A", "2024-06-02"), 0);
  EXPECT_EQ(site.sql("SELECT group_concat(id) FROM t"), "1,2");
}

TEST(Completion, OffersCommandsOptionsAndJobs) {
  const LiveSite site;
  site.apply(kJob);
  const auto complete = [&](std::vector<std::string> words) {
    words.insert(
        words.begin(),
        {"bash", "-c",
         R"(. <("$1" completion); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _etlctl "$1"; echo "${COMPREPLY[*]}")",
         "-", program("etlctl"), "--home", site.home().root()});
    return succeed(words);
  };
  EXPECT_EQ(complete({"rer"}), "rerun\n");
  EXPECT_EQ(complete({"jobs", "ex"}), "export\n");
  EXPECT_EQ(complete({"rerun", "T.A", "--do"}), "--downstream\n");
  EXPECT_EQ(complete({"why", "T"}), "T.A\n");
}

TEST(Install, APluginBuildsAgainstTheInstalledSdkAndTheExampleRunsWithIt) {
  const TempFolder folder;
  const fs::path prefix = folder.path() / "prefix";
  const fs::path example = prefix / "share/etlauto/examples/telecom";
  succeed({"cmake", "--install", install_prefix(), "--prefix", prefix});
  fs::copy_file(example / "plugin/rate_calls.cpp", folder.path() / "rate_calls.cpp");
  folder.write("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.18)\nproject(mine CXX)\nfind_package(etlauto REQUIRED)\n"
               "etlauto_add_plugin(rate_calls rate_calls.cpp)\n");
  succeed({"cmake", "-GNinja", "-S", folder.path(), "-B", folder.path() / "build",
           "-DCMAKE_PREFIX_PATH=" + prefix.native()});
  succeed({"cmake", "--build", folder.path() / "build"});

  const std::string output = succeed({"bash", example / "run.sh", prefix / "bin/etlctl",
                                      folder.path() / "build/rate_calls.so", folder.path() / "home"});
  EXPECT_THAT(output,
              AllOf(HasSubstr("has 20 records, but the control file states 25"), HasSubstr("2024-06-03|北京|")));
  EXPECT_THAT(read_file(prefix / "lib/systemd/system/etlmaster.service"),
              HasSubstr("ExecStart=" + (prefix / "bin/etlmaster").native()));
}

TEST(JobSchema, AcceptsTheExampleAndKnowsEveryKeyOfAJob) {
  constexpr const char* kValidate = R"(
import json, pathlib, re, sys, jsonschema
schema = pathlib.Path(sys.argv[1])
resolver = jsonschema.RefResolver(schema.as_uri(), json.loads(schema.read_text()))
document = json.loads(re.sub(r'(?m)^\s*//.*', '', pathlib.Path(sys.argv[2]).read_text()))
jsonschema.Draft7Validator(resolver.referrer, resolver=resolver).validate(document))";
  const fs::path config = fs::path(ETL_SOURCE_DIR) / "config";
  const fs::path schema = config / "schema/jobs.schema.json";
  for (const char* name : {"bil.json", "crm.json", "dw.json"})
    succeed({"/usr/bin/python3", "-c", kValidate, schema, config / "examples/telecom" / name});

  const LiveSite site;
  const fs::path wrong = site.job_file(R"({"name": "A", "no such key at all": 1})");
  EXPECT_THAT(run_program({.argv = {"/usr/bin/python3", "-c", kValidate, schema, wrong}}).err,
              HasSubstr("no such key at all"));
  // The reader lists the keys that it knows when none is near.
  const std::string error = site.try_ctl({"apply", wrong}).err;
  std::set<std::string> known;
  for (const std::string_view key : split(std::string_view(error).substr(error.find("one of:") + 7), ','))
    known.emplace(trim(key));
  std::set<std::string> described;
  const Json keys = Json::parse(read_file(schema))["definitions"]["job"]["properties"];
  for (const auto& entry : keys.items()) described.insert(entry.key());
  EXPECT_EQ(described, known);
}

}  // namespace
}  // namespace etl::test
