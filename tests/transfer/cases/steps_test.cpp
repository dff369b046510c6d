#include <csignal>
#include <random>

#include "base/text.hpp"
#include "data/support/step_rig.hpp"
#include "support/eventually.hpp"
#include "transfer/rig/servers.hpp"

namespace etl::test {
namespace {

class Transfers : public StepRig {
 protected:
  Transfers() { fs::permissions(folder.write("etc/secret", "open sesame\r\n"), fs::perms::owner_read); }

  void serve(const std::vector<std::string>& names) {
    servers.emplace(names);
    if (names[0] == "sftp") folder.write("etc/known_hosts", servers->known_host());
    server = {{"url", servers->origin(names[0]) + (names[0] == "sftp" ? "/~/" : "/")}, {"user", "etl"}};
    if (names[0] == "sftp")
      server.update({{"user", own_user_name()}, {"key_file", servers->folder.path() / "user_key"}});
    if (names[0] != "sftp") server["password_file"] = "etc/secret";
    if (names[0] == "ftps" || names[0] == "https") server["ca_file"] = servers->folder.path() / "tls.crt";
    if (names[0] == "ftps") server["tls"] = "starttls";
  }

  Ran step(const std::string& plugin, const std::string& options, const std::string& path = "") {
    Json whole = server;
    whole.update({{"plugin", plugin}, {"url", server["url"].get<std::string>() + path}});
    if (plugin == "get") whole["folder"] = "in";
    whole.merge_patch(Json::parse("{" + options + "}"));
    return run(whole.dump());
  }

  std::string arrived() const { return contents(folder.path() / "in"); }

  std::optional<Servers> servers;
  Json server;
};

class EachProtocol : public Transfers, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    serve({GetParam()});
    if (servers->finds_account_locked()) GTEST_SKIP() << kLockedAccount;
  }
};

INSTANTIATE_TEST_SUITE_P(Folders, EachProtocol, ::testing::Values("ftp", "ftps", "sftp"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(EachProtocol, GetsWhatMatchesAndOverwritesNothingUnasked) {
  servers->offer("out/cdr_20240601_a.dat", "one");
  servers->offer("out/cdr_20240601 话单 #2?.dat", "two");
  servers->offer("out/cdr_20240601_folder.dat/inner", "no");
  servers->offer("out/cdr_20240531.dat", "old");
  const std::string files = R"("files": "cdr_${TXDATE:YYYYMMDD}*.dat")";
  const std::string both = "cdr_20240601 话单 #2?.dat=two cdr_20240601_a.dat=one";
  EXPECT_EQ(step("get", files, "out").summary(), "6 bytes, 2 files");
  EXPECT_EQ(arrived(), both);

  servers->offer("out/cdr_20240601_a.dat", "new");
  EXPECT_THAT(step("get", files + R"(, "remove": true)", "out").message, HasSubstr("exists, with other content"));
  EXPECT_EQ(arrived(), both);
  EXPECT_EQ(step("get", files + R"(, "replace": true, "remove": true)", "out").summary(), "6 bytes, 2 files");
  EXPECT_THAT(arrived(), HasSubstr("_a.dat=new"));
  EXPECT_EQ(contents(servers->served()), "out/cdr_20240531.dat=old out/cdr_20240601_folder.dat/inner=no");
  EXPECT_THAT(step("get", files, "out").message, HasSubstr("there is no file"));
  EXPECT_THAT(step("get", files, "nowhere").message, HasSubstr("there is no folder"));
}

TEST_P(EachProtocol, PutsAnyBytesUnderAnyNameAndGetsThemBack) {
  std::mt19937 random(7);
  const std::vector<std::string> pieces{"a", " ", "\"", "'", "%41", "话", "#", "?", ";type=a", "*", "$x", "-"};
  for (int i = 0; i < 8; ++i) {
    std::string name = "f";
    for (int count = 0; count < 4; ++count) name += pieces[random() % pieces.size()];
    std::string bytes(i == 0 ? 0 : random() % 300000, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    folder.write("out/" + name + std::to_string(i), bytes);
  }
  for (int time = 0; time < 2; ++time) EXPECT_EQ(step("put", R"("files": "out/*")", "new/deep/").counts["files"], 8);
  EXPECT_TRUE(contents(servers->served() / "new/deep") == contents(folder.path() / "out"));
  EXPECT_EQ(step("get", R"("files": "*")", "new/deep/").counts["files"], 8);
  EXPECT_TRUE(arrived() == contents(folder.path() / "out"));
}

TEST_F(Transfers, AShortFileOrABadNameLeavesNothing) {
  serve({"ftp"});
  servers->offer("a.dat", "whole");
  servers->offer("cut.dat", "part");
  EXPECT_THAT(step("get", R"("files": "*.dat")").message, HasSubstr("cannot get ftp://127.0.0.1"));
  EXPECT_EQ(arrived(), "");
  for (const char* name : {"x/../../a.dat", "/a.dat", "x\\..\\a.dat"}) {
    servers->folder.write("listing", fmt::format("a.dat\r\n{}\r\n", name));
    EXPECT_THAT(step("get", R"("files": "*.dat")").message, HasSubstr("is refused")) << name;
  }
  EXPECT_EQ(arrived(), "");
  EXPECT_FALSE(fs::exists(folder.path() / "a.dat"));
  folder.write("out/cut.txt", "part");
  EXPECT_THAT(step("put", R"("files": "out/cut.txt")").message, HasSubstr("the server has 99999 of the 4 bytes"));
  EXPECT_FALSE(fs::exists(servers->served() / "cut.txt"));
}

TEST_F(Transfers, AFailedSignInShowsNoPasswordAndMayBeRetried) {
  serve({"ftp"});
  folder.write("out/a", "1");
  const Ran ran = step("put", R"("files": "out/a", "user": "nobody")");
  EXPECT_EQ(ran.outcome, StepOutcome::Failed);
  EXPECT_THAT(ran.message, HasSubstr("Access denied"));
  EXPECT_THAT(ran.message + ran.log, Not(HasSubstr("sesame")));
  EXPECT_THAT(step("put", R"("files": "out/a", "tls": "starttls")").message, HasSubstr("SSL"));
  EXPECT_EQ(contents(servers->served()), "");
}

TEST_F(Transfers, SftpTrustsOnlyAKnownHostKey) {
  serve({"sftp"});
  if (servers->finds_account_locked()) GTEST_SKIP() << kLockedAccount;
  servers->offer("a", "1");
  fs::remove(folder.path() / "etc/known_hosts");
  EXPECT_THAT(step("get", R"("files": "a", "known_hosts": "etc/none")").message, HasSubstr("is not in"));
  folder.write("etc/known_hosts", servers->known_host("other_key"));
  EXPECT_THAT(step("get", R"("files": "a")").message, HasSubstr("differs from the one in"));
  const auto pinned = [&](const char* key) {
    const std::string line = run_program({.argv = {"ssh-keygen", "-lf", servers->folder.path() / key}}).out;
    return step("get", fmt::format(R"("files": "a", "host_key": "{}")", split_words(line).at(1)));
  };
  EXPECT_THAT(pinned("other_key.pub").message, HasSubstr("mismatch"));
  EXPECT_EQ(arrived(), "");
  EXPECT_EQ(pinned("host_key.pub").outcome, StepOutcome::Done);
  EXPECT_EQ(arrived(), "a=1");
}

TEST_F(Transfers, HttpGetsAndPutsAndKeepsSecretsFromOtherServers) {
  serve({"http", "http2"});
  servers->offer("secret.csv", "s");
  servers->offer("open.csv", "o");
  servers->offer("cut.csv", "c");
  EXPECT_THAT(step("get", "", "cut.csv").message, HasSubstr("transfer closed"));
  EXPECT_THAT(step("get", "", "none.csv?key=hidden").message,
              ::testing::EndsWith("/none.csv answered with status 404"));
  EXPECT_EQ(step("get", R"("optional": true)", "none.csv").outcome, StepOutcome::Done);
  EXPECT_EQ(arrived(), "");
  step("get", "", "secret.csv");
  step("get", R"("headers": {"X-Key": "k"}, "as": "${TXDATE}.csv")", "moved/open.csv");
  EXPECT_EQ(arrived(), "2024-06-01.csv=o secret.csv=s");
  const Json second = servers->requests().back();
  EXPECT_EQ(second["server"], "http2");
  EXPECT_FALSE(second.contains("X-Key") || second.contains("Authorization"));

  StepRequest odd =
      request(Json{{"plugin", "get"}, {"url", servers->origin("http") + "/open.csv?q=${Q}"}, {"folder", "in"}}.dump());
  odd.parameters["Q"] = "a&b=c #d";
  run(odd);
  EXPECT_EQ(servers->requests().back()["path"], "/open.csv?q=a%26b%3Dc%20%23d");
  EXPECT_THAT(step("get", R"("headers": {"X": "a\r\nY: b"})", "open.csv").message, HasSubstr("line break"));

  folder.write("out/up load.txt", "u");
  EXPECT_EQ(step("put", R"("files": "out/*.txt")").summary(), "1 bytes, 1 files");
  EXPECT_EQ(read_file(servers->served() / "up load.txt"), "u");
}

TEST_F(Transfers, HttpsChecksTheCertificate) {
  serve({"https", "http2"});
  servers->offer("a", "1");
  EXPECT_THAT(step("get", R"("ca_file": null)", "a").message, HasSubstr("certificate"));
  EXPECT_THAT(step("get", "", "moved/a").message, HasSubstr("without TLS"));
  step("get", "", "a");
  EXPECT_EQ(arrived(), "a=1");
}

TEST_F(Transfers, WrongOptionsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("plugin": "get", "folder": "in", "url": "file:///etc/hostname")", "must begin with sftp://"},
      {R"("plugin": "get", "folder": "in", "url": "ftp://u:p@127.0.0.1/", "files": "a")", "must not hold a user"},
      {R"("plugin": "get", "folder": "in", "url": "ftp://127.0.0.1/")", R"("files" is required)"},
      {R"("plugin": "get", "folder": "in", "url": "ftp://127.0.0.1/", "files": "a", "host_key": "x")", "only for SFTP"},
      {R"("plugin": "put", "url": "sftp://127.0.0.1/", "files": "a")", "user"},
      {R"("plugin": "mail", "to": "a@example.com", "subject": "s")", R"(needs "smtp")"},
      {R"("plugin": "mail", "to": "a@example.com\r\nDATA", "subject": "s")", "is not a bare address"},
      {R"("plugin": "wait", "files": "a", "table": "t")", "only one of them"}};
  for (const auto& [options, problem] : cases) EXPECT_THAT(run("{" + options + "}").message, HasSubstr(problem));
}

TEST_F(Transfers, MailCarriesTextAsTextAndFilesWhole) {
  servers.emplace(Lines{"smtp"});
  const auto use_port = [&](int port) {
    const Json smtp{{"server", fmt::format("127.0.0.1:{}", port)}, {"from", "etl@example.com"}};
    write_file(home.settings_file(), Json{{"alerts", {{"smtp", smtp}}}}.dump());
  };
  use_port(servers->port("smtp"));
  const std::string table = std::string(200, 'x') + std::string("\r\n.\r\n\0", 6);
  folder.write("out/费用 \"1\".csv", table);
  StepRequest mail = request(R"({"plugin": "mail", "to": "a@example.com", "bcc": "b@example.com",
      "subject": "Fees ${TXDATE} ${NOTE}", "text": ["first", ".", "话"], "attach": "out/*.csv"})");
  mail.parameters["NOTE"] = "x\r\nBcc: c@example.com";
  EXPECT_EQ(run(mail).summary(), "2 recipients");
  EXPECT_EQ(run(mail).outcome, StepOutcome::Done);
  ASSERT_EQ(servers->mails().size(), 1U) << "a second attempt sends nothing";
  const Json got = servers->mails()[0];
  EXPECT_EQ(got["recipients"], Json({"a@example.com", "b@example.com"}));
  EXPECT_FALSE(got.contains("Bcc"));
  EXPECT_THAT(got["Subject"].get<std::string>(), ::testing::StartsWith("Fees 2024-06-01 x"));
  EXPECT_EQ(got["text"], "first\n.\n话\n");
  EXPECT_EQ(got["files"], Json({{"费用 \"1\".csv", table}}));
  const Ran missing = run(R"({"plugin": "mail", "to": "a@example.com", "subject": "s", "attach": "none.csv"})");
  EXPECT_EQ(missing.outcome, StepOutcome::Failed);
}

TEST_F(Transfers, WaitSaysWhatItWaitsForUntilItComes) {
  const auto says = [](const StepProcess& step, const char* text) {
    return eventually([&] { return step.log().find(text) != std::string::npos; });
  };
  StepProcess file("run", request(R"({"plugin": "wait", "files": "in/*.ok", "every": "10ms", "settle": "20ms"})"));
  ASSERT_TRUE(says(file, "waiting: there is no file"));
  folder.write("in/a.ok", "");
  EXPECT_EQ(file.finish().outcome, StepOutcome::Done);

  StepProcess table("run", request(R"({"plugin": "wait", "table": "ready", "every": "10ms"})"));
  ASSERT_TRUE(says(table, "there is no table ready"));
  sql("CREATE TABLE ready (day DATE)");
  ASSERT_TRUE(says(table, "the table ready is empty"));
  sql("INSERT INTO ready VALUES ('2024-05-31')");
  EXPECT_EQ(table.finish().outcome, StepOutcome::Done);

  const std::string query = R"({"plugin": "wait", "query": "SELECT 1 FROM ready WHERE day = ${TXDATE}", "at_most": )";
  EXPECT_THAT(run(query + R"("20ms"})").message, HasSubstr("gave up after 20ms: the query gives no row"));
  StepProcess killed("run", request(query + R"("1h"})"));
  ASSERT_TRUE(says(killed, "the query gives no row"));
  ::kill(killed.pid(), SIGTERM);
  EXPECT_EQ(killed.finish().outcome, StepOutcome::Failed);
  sql("INSERT INTO ready VALUES ('2024-06-01')");
  EXPECT_EQ(run(query + R"("1h"})").outcome, StepOutcome::Done);
}

TEST_F(Transfers, NoProgramOrPluginLinksLibcurl) {
  for (const char* file : {"etlstep", "etlcourier", "plugins/get.so", "plugins/wait.so", "libetlflow.so"}) {
    const Finished needed = run_program({.argv = {"ldd", install_prefix() / "lib/etlauto" / file}});
    EXPECT_THAT(needed.out, ::testing::AllOf(HasSubstr("libc.so"), Not(HasSubstr("libcurl")))) << file;
  }
}

}  // namespace
}  // namespace etl::test
