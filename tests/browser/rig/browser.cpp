#include "browser/rig/browser.hpp"

#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source_dir.hpp"

namespace etl::test {

Browser::Browser() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_errno("cannot make a socket pair");
  channel_ = Fd(ends[0]);
  const Fd theirs(ends[1]);
  driver_ = spawn({.argv = {"node", install_prefix() / "test-bin/browser_driver.cjs"},
                   .environment = {{"NODE_PATH", ETL_SOURCE_DIR "/console/node_modules"}},
                   .descriptors = {{0, theirs.get()}, {1, theirs.get()}}});
}

Browser::~Browser() {
  channel_ = Fd();
  wait_for(driver_);
}

Page Browser::page(const LiveSite& site, const std::string& locale, const std::string& scheme) {
  return {*this, site, order("page", 0, locale, scheme).get<int>()};
}

Json Browser::order(const std::string& verb, int page, const std::string& target, const std::string& value) {
  write_all(channel_.get(), dump_json(Json::array({verb, page, target, value})) + "\n", "the browser's driver");
  std::string line;
  for (char byte = 0; byte != '\n'; line += byte) {
    if (read_some(channel_.get(), &byte, 1, "the browser's driver") == 0) fail("the browser's driver has ended");
  }
  const Json answer = Json::parse(line);
  if (answer.contains("error")) fail("{} {} {}: {}", verb, target, value, answer["error"].get<std::string>());
  return answer["result"];
}

Page::Page(Browser& browser, const LiveSite& site, int index)
    : browser_(browser),
      site_(site),
      index_(index),
      address_(Json::parse(read_file(site.home().root() / "var/agent.json"))["console"]) {}

void Page::sign_in() const {
  visit(std::string(trim(site_.ctl({"console"}))));
  see("header.top");
}

void Page::sign_in(const std::string& name, const std::vector<std::string>& options) const {
  const std::string password = "password of " + name;
  Launch launch{.argv = {program("etlctl"), "--home", site_.home().root(), "user", "add", name}};
  launch.argv.insert(launch.argv.end(), options.begin(), options.end());
  if (const Finished added = run_program(launch, password + "\n"); added.exit_code != 0) fail("{}", added.err);
  fill("[name=name]", name);
  fill("[name=password]", password);
  press("Enter");
  see("header.top", name);
}

void Page::confirm(const std::string& reason) const {
  fill("dialog [name=reason]", reason);
  click("dialog [type=submit]");
  gone("dialog");
}

}  // namespace etl::test
