// Ways to a server that the other tests do not take.

#include "base/process.hpp"
#include "data/support/step_rig.hpp"
#include "transfer/rig/servers.hpp"

namespace etl::test {
namespace {

class Networks : public StepRig {
 protected:
  Networks() {
    fs::permissions(folder.write("etc/secret", "open sesame"), fs::perms::owner_read | fs::perms::owner_write);
    folder.write("out/a.dat", "sent");
  }

  Ran carry(const std::string& plugin, const std::string& url, Json options) {
    options.update({{"plugin", plugin}, {"url", url}, {"user", "etl"}, {"password_file", "etc/secret"}});
    if (plugin == "get") options["folder"] = "in";
    return StepProcess("run", request(options.dump()), environment).finish();
  }

  std::map<std::string, std::string> environment;
};

TEST_F(Networks, FtpIsTunnelledThroughAnHttpProxy) {
  const Servers servers({"ftp", "proxy"});
  environment = {{"ftp_proxy", fmt::format("http://127.0.0.1:{}", servers.port("proxy"))}, {"no_proxy", "localhost"}};
  // Only the proxy knows this name.
  const std::string url = fmt::format("ftp://files.invalid:{}/", servers.port("ftp"));
  EXPECT_THAT(carry("put", url, {{"files", "out/a.dat"}}).message, HasSubstr("SSL"));
  EXPECT_EQ(carry("put", url, {{"files", "out/a.dat"}, {"tls", "none"}}).summary(), "4 bytes, 1 files");
  EXPECT_EQ(contents(servers.served()), "a.dat=sent");
  EXPECT_EQ(carry("get", url, {{"files", "*.dat"}, {"tls", "none"}, {"remove", true}}).summary(), "4 bytes, 1 files");
  EXPECT_EQ(contents(folder.path() / "in"), "a.dat=sent");
  EXPECT_EQ(contents(servers.served()), "");
}

TEST_F(Networks, SftpSignsInByPassword) {
  if (run_program({.argv = {"unshare", "--mount", "true"}}, "").exit_code != 0)
    GTEST_SKIP() << "only root can show sshd an account of our own";
  const Servers servers({"sftp_password"});
  const std::string url = fmt::format("sftp://127.0.0.1:{}/~/", servers.port("sftp_password"));
  folder.write("etc/known_hosts", fmt::format("[127.0.0.1]:{} {}", servers.port("sftp_password"),
                                              read_file(servers.folder.path() / "host_key.pub")));
  EXPECT_EQ(carry("put", url, {{"files", "out/a.dat"}}).summary(), "4 bytes, 1 files");
  EXPECT_EQ(contents(servers.served()), "a.dat=sent");
  folder.write("etc/secret", "wrong words");
  EXPECT_THAT(carry("get", url, {{"files", "a.dat"}}).message, HasSubstr("Authentication failure"));
}

TEST_F(Networks, AFileThatIsNotOfItsStatedSizeIsNotPublished) {
  const Servers servers({"ftp"});
  // Its size is given as 0, like that of a file which only grows once it is open.
  EXPECT_THAT(carry("put", servers.origin("ftp"), {{"files", "/proc/version"}}).message,
              HasSubstr("changed while it was being sent"));
  EXPECT_FALSE(fs::exists(servers.served() / "version"));
}

}  // namespace
}  // namespace etl::test
