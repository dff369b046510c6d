#include "edge/rig/receivers.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rig/live_site.hpp"
#include "source_dir.hpp"

namespace etl::test {

HeldPort::HeldPort() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int on = 1;
  // Shared only after it is bound, or the kernel might pick another test's port.
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0 ||
      ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) != 0) {
    fail_errno("no free port");
  }
  number = ntohs(address.sin_port);
}

void Receivers::start() {
  const fs::path ready = folder.path() / "ready";
  fs::remove(ready);
  pid_ = spawn({.argv = {"/usr/bin/python3", fs::path(ETL_SOURCE_DIR) / "tests/edge/rig/receivers.py", folder.path(),
                         std::to_string(mail_port.number), std::to_string(hook_port.number)}});
  if (!eventually([&] { return fs::exists(ready) || !is_alive(pid_); }) || !is_alive(pid_))
    fail("the receivers did not start");
}

void Receivers::stop() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  wait_for(std::exchange(pid_, 0));
}

Json Receivers::entries(const char* file) const {
  const std::string text = fs::exists(folder.path() / file) ? read_file(folder.path() / file) : "";
  std::vector<std::string_view> lines = split(text, '\n');
  lines.pop_back();
  Json all = Json::array();
  for (const std::string_view line : lines) all.push_back(Json::parse(line));
  return all;
}

}  // namespace etl::test
