// Flows as users reach them: as a job's step, through etlctl, and with an operator built on the SDK.

#include "data/support/step_rig.hpp"
#include "flow/support/flow_rig.hpp"

namespace etl::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

class FlowInterfaces : public StepRig {
 protected:
  fs::path put(const std::string& name, const std::string& text) const {
    write_file(folder.path() / name, text);
    return folder.path() / name;
  }

  Finished etlctl(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {(install_prefix() / "bin/etlctl").native(), "flow"});
    return run_program({.argv = std::move(arguments), .environment = {{"AUTO_HOME", ""}}, .folder = folder.path()});
  }

  static std::string copying(const fs::path& output, const std::string& more = "") {
    return fmt::format(R"({{"plugin": "flow", "params": {{"OUT": "{}"}}, "steps": [
        {{"read": true, "fields": ["id integer", "t"]{}}}, {{"sort": ["id"]}}, {{"write": "${{OUT}}"}}]}})",
                       output.native(), more);
  }
};

TEST_F(FlowInterfaces, AStepReadsItsDeliveryAndIsNotRepeated) {
  const fs::path output = folder.path() / "out.dat";
  const StepRequest asked = request(copying(output), {"2|b\n", "1|a\n"});
  const Ran ran = run(asked);
  EXPECT_EQ(ran.summary(), "2 read, 2 written");
  EXPECT_EQ(read_file(output), "1|a\n2|b\n");
  EXPECT_EQ(ran.detail["steps"][1]["name"], "sort");
  EXPECT_EQ(ran.detail["steps"][1]["out"], 2);
  EXPECT_EQ(ran.detail["hops"].size(), 2);

  fs::remove(output);
  EXPECT_EQ(run(asked).summary(), "2 read, 2 written");
  EXPECT_FALSE(fs::exists(output));
}

TEST_F(FlowInterfaces, RejectsWithinTheLimitAreKept) {
  const fs::path output = folder.path() / "out.dat";
  EXPECT_EQ(run(copying(output, R"(, "max_errors": 1)"), {"1|a\nx|b\n"}).summary(), "2 read, 1 rejected, 1 written");
  ASSERT_EQ(rejects().size(), 1);
  EXPECT_EQ(rejects()[0]["line"], 2);
  EXPECT_EQ(rejects()[0]["column"], "id");

  const Ran failed = run(copying(output), {"3|c\nx|b\n"});
  EXPECT_THAT(failed.summary(), HasSubstr("line 2: id: \"x\" is not a whole number"));
  EXPECT_EQ(failed.detail["steps"][0]["state"], "failed");
  EXPECT_EQ(read_file(output), "1|a\n");
}

TEST_F(FlowInterfaces, AStatedCountIsChecked) {
  StepRequest asked = request(copying(folder.path() / "out.dat"), {"1|a\n"});
  asked.files[0].records = 2;
  EXPECT_THAT(run(asked).summary(), HasSubstr("has 1 record, but its control file states 2"));
}

TEST_F(FlowInterfaces, RunAndPreviewNeedNoHome) {
  put("in.dat", "1|a\n2|b\n3|c\n");
  put("f.json",
      R"([{"read": "in.dat", "fields": ["id integer", "t"]}, {"filter": "id >= ${LEAST}"}, {"write": "out.dat"}])");
  EXPECT_EQ(etlctl({"preview", "f.json", "--param", "LEAST=2", "--json"}).out,
            "[{\"id\":2,\"t\":\"b\"},\n{\"id\":3,\"t\":\"c\"}]\n");
  EXPECT_EQ(etlctl({"preview", "f.json", "--step", "read", "--rows", "1"}).out, "id  t\n--  -\n 1  a\n");
  EXPECT_FALSE(fs::exists(folder.path() / "out.dat"));

  const Finished ran = etlctl({"run", "f.json", "--param", "LEAST=3"});
  EXPECT_EQ(ran.out, "3 read, 1 written\n") << ran.err;
  EXPECT_EQ(read_file(folder.path() / "out.dat"), "3|c\n");
  EXPECT_EQ(etlctl({"run", "f.json"}).exit_code, 1);
}

TEST_F(FlowInterfaces, APreviewKeepsErrorRoutesAndCanShowThem) {
  put("f.json", R"j([{"rows": [["1"], ["x"]], "fields": ["t"]}, {"calculate": ["n = cast(t as integer)"]},
                     {"write": "bad.dat", "from": "calculate.errors"}])j");
  EXPECT_EQ(etlctl({"preview", "f.json", "--step", "calculate"}).out, "t  n\n-  -\n1  1\n");
  EXPECT_THAT(etlctl({"preview", "f.json", "--step", "calculate.errors"}).out, HasSubstr("is not a whole number"));
}

TEST_F(FlowInterfaces, CheckPrintsALineForEachFile) {
  put("good.json",
      R"([{"read": "later.dat", "fields": ["id integer"]}, {"filter": "id > ${LEAST}"}, {"write": "out.dat"}])");
  put("bad.json", R"([{"read": "later.dat", "fields": ["id integer"]}, {"filter": "idd > 1"}])");
  const Finished checked = etlctl({"check", "good.json", "bad.json"});
  EXPECT_THAT(checked.out,
              StartsWith("ok good.json\nunsupported bad.json: step \"filter\": in \"idd > 1\": there is no field"));
  EXPECT_EQ(std::ranges::count(checked.out, '\n'), 2);
  EXPECT_EQ(checked.exit_code, 1);
  EXPECT_EQ(etlctl({"check", "good.json"}).exit_code, 0);
}

class UsersOperators : public ::testing::Test {
 protected:
  UsersOperators() {
    const fs::path plugins = Home(rig.folder.path()).plugins();
    fs::create_directories(plugins);
    fs::copy(install_prefix() / "examples/luhn.so", plugins);
    fs::copy(install_prefix() / "test-plugins/mirror.so", plugins);
  }

  FlowRig rig;
};

TEST_F(UsersOperators, EveryTypePassesThroughArrowUnchanged) {
  const Json flow = Json::parse(R"j([
      {"rows": [[true, -5, "-1.25", "0.1", "1969-12-31", "23:59:59.5", "2024-02-29 01:02:03", "123456789012345678901.5", "北京", "00ff"],
                [null, null, null, null, null, null, null, null, null, null]], "repeat": 5,
       "fields": ["b boolean", "i integer", "d decimal(5,2)", "f float", "day date", "t time", "at timestamp", "w decimal", "s", "x binary"]},
      {"operator": "mirror"}])j");
  for (const Pace& pace : every_pace()) {
    FlowOutcome outcome = rig.run(flow, {"rows", "operator"}, pace);
    EXPECT_EQ(outcome.rows["operator"].size(), 11) << outcome.error;
    EXPECT_EQ(outcome.rows["operator"], outcome.rows["rows"]);
  }
}

TEST_F(UsersOperators, RejectRowsAndFailWithAReason) {
  const auto flow = [](const char* field) {
    return Json::array(
        {Json::parse(R"({"rows": [["79927398713"], ["79927398710"], [null], ["18"]], "fields": ["card"]})"),
         {{"operator", "luhn"}, {"options", {{"field", field}}}, {"max_errors", 2}}});
  };
  EXPECT_THAT(rig.rows(flow("card")), ElementsAre("79927398713", "18"));
  EXPECT_THAT(rig.rows(flow("other")), ElementsAre("step \"operator\": \"field\" must name a text field"));
}

TEST_F(UsersOperators, AreHeldToWhatTheyDeclare) {
  const auto declaring = [&](const char* format) {
    return rig.rows(Json::array({Json::parse(R"({"rows": [[-1]], "fields": ["n integer"]})"),
                                 {{"operator", "mirror"}, {"options", {{"format", format}}}}}));
  };
  EXPECT_THAT(declaring("u"), ElementsAre(HasSubstr("not of the declared type")));
  EXPECT_THAT(declaring("ttu"), ElementsAre(HasSubstr("not within a day")));
  EXPECT_THAT(declaring("+l"), ElementsAre(HasSubstr("declares the Arrow format \"+l\"")));
}

}  // namespace
}  // namespace etl::test
