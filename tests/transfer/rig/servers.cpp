#include "transfer/rig/servers.hpp"

#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "source_dir.hpp"

namespace etl::test {

Servers::Servers(const std::vector<std::string>& names) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_errno("no socket pair");
  channel_ = Fd(ends[0]);
  Launch launch{.argv = {"/usr/bin/python3", fs::path(ETL_SOURCE_DIR) / "tests/transfer/rig/servers.py", folder.path()},
                .descriptors = {{STDIN_FILENO, ends[1]}, {STDOUT_FILENO, ends[1]}}};
  launch.argv.insert(launch.argv.end(), names.begin(), names.end());
  pid_ = spawn(launch);
  ::close(ends[1]);
  std::string line;
  for (char c = 0; c != '\n'; line += c) {
    if (read_some(channel_.get(), &c, 1, "the servers") == 0) fail("the servers did not start");
  }
  ports_ = Json::parse(line);
}

Servers::~Servers() {
  channel_ = Fd();
  wait_for(pid_);
}

std::string Servers::origin(const std::string& name) const {
  return fmt::format("{}://127.0.0.1:{}", name == "ftps" ? "ftp" : name, port(name));
}

std::string Servers::known_host(const std::string& key) const {
  return fmt::format("[127.0.0.1]:{} {}\n", port("sftp"), trim(read_file(folder.path() / (key + ".pub"))));
}

bool Servers::finds_account_locked() const {
  if (!ports_.contains("sftp")) return false;
  run_program(
      {.argv = {"ssh", "-F", "none", "-oBatchMode=yes", "-oPreferredAuthentications=none", "-oUpdateHostKeys=no",
                "-oUserKnownHostsFile=" + folder.write("known_hosts", known_host()).native(), "-p",
                std::to_string(port("sftp")), "127.0.0.1"}});
  return read_file(folder.path() / "sshd.log").find("account is locked") != std::string::npos;
}

Json Servers::entries(const char* file) const {
  const std::string text = fs::exists(folder.path() / file) ? read_file(folder.path() / file) : "";
  Json all = Json::array();
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) all.push_back(Json::parse(line));
  }
  return all;
}

std::string own_user_name() { return ::getpwuid(::geteuid())->pw_name; }

std::string contents(const fs::path& folder) {
  std::vector<std::string> files;
  std::error_code absent;
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(folder, absent)) {
    if (each.is_regular_file())
      files.push_back(each.path().lexically_relative(folder).native() + "=" + read_file(each.path()));
  }
  std::ranges::sort(files);
  return join(files, " ");
}

}  // namespace etl::test
