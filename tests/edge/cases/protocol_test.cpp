// The agent's port, byte for byte.

#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"
#include "version.hpp"

namespace etl::test {
namespace {

using namespace std::string_literals;

constexpr const char* kNeedsToken = "-ERROR a token is needed; send AUTH <token> before the command\r\n";
constexpr const char* kBadParameter = "-ERROR Parameter is not correct\r\n";
constexpr const char* kBareQuery = "+OK QUERY\r\n\r\n+OK\r\n";

class Protocol : public testing::Test {
 protected:
  void SetUp() override {
    site.apply(shell_job("FIRST", "echo one") + "," + shell_job("SECOND", "true", R"("after": "FIRST",)") + "," +
               shell_job("LOAD", "true", R"("source": {"name": "CDR", "head": "CALL_DATA"},)"));
    token = site.token("admin");
    site.up();
  }
  std::string say(const std::string& bytes) const { return site.talk_as(token, bytes); }
  fs::path script(const char* name) const { return site.home().app() / "T/FIRST/bin" / name; }

  EdgeSite site{R"({"agent": {"max_upload": 100000}})"};
  std::string token;
};

TEST_F(Protocol, GreetsAndAnswersOnlyABareQueryWithoutAToken) {
  Wire wire(site.port("agent"));
  wire.send("QUERY\r\n");
  EXPECT_EQ(wire.read_to_end(), "etlauto agent, version " ETL_VERSION
                                "\r\nOne command for each connection\r\n+OK\r\n+OK QUERY\r\n\r\n+OK\r\n");
  EXPECT_EQ(site.talk("  query \n"), kBareQuery);
  EXPECT_EQ(site.talk("QUERY\nQUERY\n"), kBareQuery);
  for (const char* line :
       {"QUERY T", "QUERY T FIRST", "INVOKE T_FIRST_20240603.dir", "INVOKE", "FORCE T_FIRST_20240603.dir",
        "GETLOG T 20240603 a.log", "GETSCR T FIRST a.pl", "PUTSCR T FIRST a.pl 0", "CALL status {}"}) {
    EXPECT_EQ(site.talk(line + "\r\n"s), kNeedsToken) << line;
  }
  EXPECT_EQ(site.json({"status"}), Json::array());
  EXPECT_FALSE(fs::exists(script("a.pl")));
}

TEST_F(Protocol, HangsUpOnAnEmptyUnknownOrUnfinishedLine) {
  for (const char* bytes :
       {"\r\n", "\n", "HELLO\r\n", "POST / HTTP/1.1\r\n\r\nQUERY\r\n", "INVOKE T_FIRST_20240603.dir"}) {
    EXPECT_EQ(site.talk(bytes), "") << bytes;
    EXPECT_EQ(say(bytes), "") << bytes;
  }
  EXPECT_EQ(site.json({"status"}), Json::array());
}

TEST_F(Protocol, Auth) {
  Wire wire = site.greeted();
  for (const char c : "auth " + token + "\n") wire.send({&c, 1});
  EXPECT_EQ(wire.read_through("\n"), "+OK AUTH\r\n");
  wire.send("QUERY anything\r\n");
  EXPECT_EQ(wire.read_to_end(), kBareQuery);
  EXPECT_EQ(site.talk("AUTH " + token + "0\r\nQUERY\r\n"), "-ERROR the token is unknown, revoked or expired\r\n");
  EXPECT_EQ(site.talk("AUTH\r\n"), kBadParameter);
  EXPECT_EQ(say("AUTH " + token + "\r\n"), "-ERROR AUTH comes only once\r\n");
}

TEST_F(Protocol, InvokeWaitsForUpstreamsAndForceDoesNot) {
  EXPECT_EQ(say("INVOKE T_SECOND_20240603.dir\r\n"), "+OK INVOKE\r\n+OK\r\n");
  EXPECT_EQ(say("QUERY T SECOND 20240603\r\n"), "+OK QUERY\r\nwaiting\r\n+OK\r\n");
  EXPECT_EQ(say("force t_second_20240603.dir\n"), "+OK FORCE\r\n+OK\r\n");
  EXPECT_EQ(site.wait("SECOND", kDate), 0);
  EXPECT_EQ(site.run("FIRST", kDate)["status"], "absent");
  const Json entry = site.json({"audit"}).back();
  EXPECT_EQ(entry["actor"], "admin");
  EXPECT_EQ(entry["via"], "token from 127.0.0.1");
  EXPECT_EQ(entry["arguments"], Json::parse(R"({"job": "T.SECOND", "date": "2024-06-03", "force": true,
                                               "reason": "FORCE t_second_20240603.dir"})"));
}

TEST_F(Protocol, InvokeFindsAJobByItsHeadAndRunsItsDeliveryAgain) {
  site.deliver("CDR", kDate, "cdr.dat", "1\n");
  ASSERT_EQ(site.wait("LOAD", kDate), 0);
  EXPECT_EQ(say("INVOKE T_CALL_DATA_20240603.dir\r\n"), "+OK INVOKE\r\n+OK\r\n");
  ASSERT_EQ(site.wait("LOAD", kDate), 0);
  EXPECT_EQ(site.run("LOAD", kDate)["attempt"], 2);
}

TEST_F(Protocol, InvokeAndForceErrors) {
  EXPECT_EQ(say("INVOKE\r\n"), "-ERROR INVOKE\r\n");
  EXPECT_EQ(say("FORCE\r\n"), kBadParameter);
  site.apply_system("T_X", shell_job("Y", "true"));
  site.apply(shell_job("X_Y", "true"));
  for (const std::string verb : {"INVOKE ", "FORCE "}) {
    for (const char* name :
         {"x", "_20240603.dir", "../T_FIRST_20240603.dir", "T_FIRST_20240231.dir", "T_FIRST_20240603.txt"})
      EXPECT_EQ(say(verb + name + "\r\n"), "-ERROR Can not generate control file\r\n") << name;
    EXPECT_EQ(say(verb + "T_NONE_20240603.dir\r\n"), "-ERROR Can not generate control file: no job goes by T_NONE\r\n");
    EXPECT_EQ(say(verb + "T_X_Y_20240603.dir\r\n"),
              "-ERROR Can not generate control file: T_X_Y could be T.X_Y or T_X.Y\r\n");
  }
}

TEST_F(Protocol, WithTheMasterDownReadingWorksAndNothingChanges) {
  site.down();
  site.start_alone("etlagent");
  EXPECT_EQ(say("FORCE T_FIRST_20240603.dir\r\n"), "-ERROR FORCE\r\n+OK\r\n");
  const std::string cause =
      "etlmaster is not running in " + site.home().root().native() + "; start it with: etlctl up\r\n";
  EXPECT_EQ(say("INVOKE T_FIRST_20240603.dir\r\n"), "-ERROR Can not generate control file: " + cause);
  EXPECT_EQ(say("PUTSCR T FIRST a.pl 1\r\nx\r\n"), "+OK PUTSRC\r\n-ERROR " + cause);
  EXPECT_FALSE(fs::exists(script("a.pl")));
  EXPECT_EQ(say("QUERY T FIRST\r\n"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
}

TEST_F(Protocol, QueryTellsAStatus) {
  site.ctl({"run", "T.FIRST", "--date", kDate});
  ASSERT_EQ(site.wait("FIRST", kDate), 0);
  EXPECT_EQ(say("QUERY T FIRST 20240603\r\n"), "+OK QUERY\r\ndone\r\n+OK\r\n");
  EXPECT_EQ(say("QUERY t first\r\n"), "+OK QUERY\r\ndone\r\n+OK\r\n");
  EXPECT_EQ(say("QUERY T FIRST 2024-06-04\r\n"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
  EXPECT_EQ(say("QUERY T FIRST tomorrow\r\n"), kBadParameter);
  EXPECT_EQ(say("QUERY T FIRS\r\n"), "-ERROR there is no job T.FIRS; did you mean \"T.FIRST\"?\r\n");
}

TEST_F(Protocol, GetlogAndGetscrSendLinesUntouched) {
  const std::vector<std::pair<std::string, std::string>> cases{{"", "0\r\n"},
                                                               {"a\n\nb  \n", "3\r\na\r\n\r\nb  \r\n"},
                                                               {"dos\r\nlast", "2\r\ndos\r\nlast\r\n"},
                                                               {"+OK\n\xD6\xD0\0.\n"s, "2\r\n+OK\r\n\xD6\xD0\0.\r\n"s}};
  for (const auto& [content, lines] : cases) {
    site.write("LOG/T/20240603/a.log", content);
    site.write(script("a.pl"), content);
    EXPECT_EQ(say("GETLOG T 20240603 a.log\r\n"), "+OK GETLOG\r\n" + lines + "+OK\r\n");
    EXPECT_EQ(say("GETSCR T FIRST a.pl\r\n"), "+OK GETSRC\r\n" + lines + "+OK\r\n");
  }
}

TEST_F(Protocol, GetlogStreamsALongLog) {
  std::mt19937 random(1);
  std::string content;
  std::string expected;
  constexpr int kLines = 300'000;
  for (int i = 0; i < kLines; ++i) {
    const std::string line(random() % 5, 'x');
    content += line + (random() % 2 == 0 ? "\n" : "\r\n");
    expected += line + "\r\n";
  }
  site.write("LOG/T/20240603/a.log", content);
  EXPECT_TRUE(say("GETLOG T 20240603 a.log\r\n") == fmt::format("+OK GETLOG\r\n{}\r\n{}+OK\r\n", kLines, expected));
}

TEST_F(Protocol, NoNameLeavesItsFolder) {
  const fs::path settings = site.home().settings_file();
  const std::string before = read_file(settings);
  fs::create_symlink(settings, site.write("LOG/T/20240603/a.log", "a\n").parent_path() / "link.log");
  fs::create_directory_symlink(settings.parent_path(), site.home().log() / "T/20240604");
  fs::create_symlink(settings, site.write(script("a.pl"), "a\n").parent_path() / "link.pl");
  for (const std::string& rest : {"T 20240603 none.log"s, ".. etc etl.json"s, "T 20240603 ../../../etc/etl.json"s,
                                  "T 20240603 " + settings.native(), "T 20240603 link.log"s, "T 20240604 etl.json"s,
                                  "T 20240603 a.log\0x"s, "T . 20240603"s}) {
    EXPECT_EQ(say("GETLOG " + rest + "\r\n"), "-ERROR Log file does not exist\r\n") << rest;
  }
  for (const std::string& rest : {"T FIRST ../../../../etc/etl.json"s, "T FIRST " + settings.native(),
                                  "T FIRST link.pl"s, ".. .. a.pl"s, "T NONE a.pl"s, "T FIRST .."s}) {
    EXPECT_EQ(say("GETSCR " + rest + "\r\n"), "-ERROR Script file does not exist\r\n") << rest;
    EXPECT_EQ(say("PUTSCR " + rest + " 1\r\nx\r\n"), "-ERROR Can not open script file\r\n") << rest;
  }
  EXPECT_EQ(read_file(settings), before);
  EXPECT_FALSE(fs::exists(site.home().app() / "T/NONE"));
}

TEST_F(Protocol, UnreadableFiles) {
  site.down();
  site.hand_over();
  site.up();
  fs::permissions(site.write("LOG/T/20240603/a.log", "a\n"), fs::perms::none);
  fs::permissions(site.write(script("a.pl"), "a\n"), fs::perms::none);
  EXPECT_EQ(say("GETLOG T 20240603 a.log\r\n"), "-ERROR Can not open log file\r\n");
  EXPECT_EQ(say("GETSCR T FIRST a.pl\r\n"), "-ERROR Can not open script file\r\n");
}

TEST_F(Protocol, TooFewArguments) {
  for (const char* line : {"GETLOG T 20240603", "GETSCR T FIRST", "PUTSCR T FIRST a.pl", "PUTSCR T FIRST a.pl -1",
                           "PUTSCR T FIRST a.pl many", "CALL", "CALL {}"}) {
    EXPECT_EQ(say(line + "\r\n"s), kBadParameter) << line;
  }
}

TEST_F(Protocol, PutscrTrimsLinesAndKeepsTheOldFile) {
  Wire wire = site.greeted();
  wire.send("AUTH " + token + "\r\nPUTSCR T FIRST a.pl 3\r\n");
  EXPECT_EQ(wire.read_through("PUTSRC\r\n"), "+OK AUTH\r\n+OK PUTSRC\r\n");
  wire.send("  one \t\r\n\r\n\xD6\xD0\nsurplus\r\n");
  EXPECT_EQ(wire.read_to_end(), "+OK 3\r\n");
  EXPECT_EQ(read_file(script("a.pl")), "  one\n\n\xD6\xD0\n");
  EXPECT_EQ(fs::status(script("a.pl")).permissions(), static_cast<fs::perms>(0750));

  EXPECT_EQ(say("PUTSCR T FIRST a.pl 0\r\n"), "+OK PUTSRC\r\n+OK 0\r\n");
  EXPECT_EQ(read_file(script("a.pl")), "");
  EXPECT_EQ(read_file(script("a.pl.bak")), "  one\n\n\xD6\xD0\n");
  EXPECT_EQ(site.json({"audit"}).back()["command"], "script put");
}

TEST_F(Protocol, AShortOrOversizeUploadChangesNothing) {
  site.write(script("a.pl"), "old\n");
  EXPECT_EQ(say("PUTSCR T FIRST a.pl 3\r\none\r\ntwo\r\nthr"), "+OK PUTSRC\r\n");
  EXPECT_EQ(say("PUTSCR T FIRST a.pl 1\r\n" + std::string(3'000'000, 'x') + "\r\n"),
            "+OK PUTSRC\r\n-ERROR the upload is larger than the limit of 100000 bytes\r\n");
  EXPECT_EQ(read_file(script("a.pl")), "old\n");
  EXPECT_FALSE(fs::exists(script("a.pl.bak")));
}

TEST_F(Protocol, LongLines) {
  const std::string reason(20'000, 'x');
  const std::string line = R"(CALL hold {"job": "T.FIRST", "reason": ")" + reason + "\"}\r\n";
  EXPECT_EQ(site.talk(line), "-ERROR the line is longer than the limit of 8192 bytes\r\n");
  EXPECT_EQ(say("QUERY " + reason), "-ERROR the line is longer than the limit of 8192 bytes\r\n");
  EXPECT_EQ(say(line), "+OK CALL\r\n{\"jobs\":[\"T.FIRST\"]}\r\n+OK\r\n");
  EXPECT_EQ(say("CALL " + std::string(100'000, ' ')), "-ERROR the line is longer than the limit of 100000 bytes\r\n");
}

TEST_F(Protocol, Call) {
  EXPECT_EQ(say("CALL status\r\n"), "+OK CALL\r\n[]\r\n+OK\r\n");
  EXPECT_EQ(say("call script list {\"job\": \"T.FIRST\"}\r\n"), "+OK CALL\r\n[]\r\n+OK\r\n");
  EXPECT_EQ(say("CALL script/list {\"job\": \"T.FIRST\"}\r\n"), "+OK CALL\r\n[]\r\n+OK\r\n");
  EXPECT_EQ(say("CALL dance {}\r\n"), "-ERROR not found: there is no command dance\r\n");
  EXPECT_EQ(say("CALL why {}\r\n"), "-ERROR usage: why needs job\r\n");
  EXPECT_EQ(say("CALL status {\"a\\r\\n+OK\": 1}\r\n"), "-ERROR usage: status has no argument a  +OK\r\n");
  EXPECT_EQ(say("CALL kill {\"job\": \"T.FIRST\"}\r\n"), "-ERROR T.FIRST is not running\r\n");
  EXPECT_THAT(say("CALL status {\"job\"\r\n"), testing::StartsWith("-ERROR usage: the arguments: parse error"));
}

TEST_F(Protocol, TheOldFilesCanTakeRightsAway) {
  site.write("etc/agent.cfg", "invoke 0\r\nQUERY 0\r\nGETLOG 1\r\n");
  EXPECT_EQ(say("INVOKE T_FIRST_20240603.dir\r\n"), "-ERROR INVOKE\r\n");
  EXPECT_EQ(say("QUERY T FIRST\r\n"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
  EXPECT_EQ(say("GETLOG T 20240603 a.log\r\n"), "-ERROR Log file does not exist\r\n");
  site.write("etc/agent.host", "10.\n127.0.1.\n");
  EXPECT_EQ(Wire(site.port("agent")).read_to_end(), "");
  EXPECT_EQ(site.talk("QUERY T FIRST\r\n", "127.0.1.5"), kNeedsToken);
}

}  // namespace
}  // namespace etl::test
