#include "data/support/server.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "base/process.hpp"
#include "source_dir.hpp"
#include "support/eventually.hpp"
#include "warehouse/connection.hpp"

namespace etl::test {
namespace {

int free_port() {
  const Fd probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(probe.get(), generic, size) != 0 || ::getsockname(probe.get(), generic, &size) != 0)
    fail_errno("no free port");
  return ntohs(address.sin_port);
}

}  // namespace

Server::Server(std::string kind, std::vector<std::string> options)
    : kind_(std::move(kind)), options_(std::move(options)), port_(free_port()) {
  fs::permissions(folder_.write("password", kPassword), fs::perms::owner_read | fs::perms::owner_write);
  start();
}

Server::~Server() { crash(); }

ConnectionSettings Server::settings(const std::string& database) const {
  return {.odbc = fmt::format("Driver={};Server=127.0.0.1;Port={};Database={}",
                              kind_ == "mariadb" ? "MariaDB Unicode" : "PostgreSQL Unicode", port_, database),
          .user = "etl",
          .password_file = folder_.path() / "password"};
}

void Server::crash() {
  if (pid_ == 0) return;
  // PostgreSQL's own way to end all its processes with no checkpoint.
  ::kill(pid_, kind_ == "mariadb" ? SIGKILL : SIGQUIT);
  wait_for(std::exchange(pid_, 0));
}

void Server::start() {
  const fs::path log_path = folder_.path() / "log";
  const Fd log = open_file(log_path, O_WRONLY | O_CREAT | O_APPEND);
  Launch launch{.argv = {ETL_SOURCE_DIR "/scripts/test-database.sh", kind_, folder_.path(), std::to_string(port_)},
                .descriptors = {{1, log.get()}, {2, log.get()}}};
  launch.argv.insert(launch.argv.end(), options_.begin(), options_.end());
  pid_ = spawn(launch);
  std::string problem;
  const bool ready = eventually([&] {
    if (::waitpid(pid_, nullptr, WNOHANG) == pid_) {
      pid_ = 0;
      fail("{} did not start:\n{}", kind_, read_file(log_path));
    }
    try {
      return data::connect(settings()) != nullptr;
    } catch (const Error& error) {
      problem = error.what();
      if (!problem.starts_with("cannot connect")) throw;
      return false;
    }
  });
  if (!ready) fail("{} does not answer: {}\n{}", kind_, problem, read_file(log_path));
}

}  // namespace etl::test
