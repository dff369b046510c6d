#include "ipc/master_client.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "ipc/instance_lock.hpp"
#include "ipc/request_size.hpp"

namespace etl {
namespace {

constexpr Millis kLongestStart = kMinute;
constexpr Millis kLongestAnswer = 2 * kMinute;
// `etlctl up` has a dead master back sooner than this.
constexpr Millis kLongestRestart = 3 * kSecond;

Json ask_one_shot_master(const Home& home, const std::string& line) {
  const Finished finished =
      run_program({.argv = {install_prefix() / "bin/etlmaster", "--home", home.root(), "--one-request"}}, line);
  if (finished.exit_code != 0)
    fail("{}", finished.err.empty() ? "etlmaster " + describe_exit(finished.status) : trim(finished.err));
  return result_of(finished.out);
}

// False if no master is running or starting.
bool await_master(MasterClient& client, const Home& home) {
  for (const Millis began = steady_clock(); !client.connect();) {
    const Millis waited = steady_clock() - began;
    const bool starting = InstanceLock::is_held(home, "etlmaster")
                              ? waited < kLongestStart
                              : InstanceLock::is_held(home, "up") && waited < kLongestRestart;
    if (!starting) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace

MasterAddress::MasterAddress(const Home& home) : folder(open_file(home.master_socket().parent_path(), O_PATH)) {
  address.sun_family = AF_UNIX;
  fmt::format("/proc/self/fd/{}/{}", folder.get(), home.master_socket().filename().native())
      .copy(address.sun_path, sizeof address.sun_path - 1);
}

std::string request_line(const std::string& command, const Json& arguments) {
  return request_line(command, arguments, nullptr);
}

std::string request_line(const std::string& command, const Json& arguments, const Json& caller) {
  return fmt::format(R"({{"command":{},"arguments":{},"caller":{}}})", dump_json(command), dump_json(arguments),
                     dump_json(caller)) +
         "\n";
}

Json error_answer(const Error& error) {
  return {{"error", error.what()},
          {"kind", dynamic_cast<const UsageError*>(&error) != nullptr  ? "usage"
                   : dynamic_cast<const Forbidden*>(&error) != nullptr ? "forbidden"
                   : dynamic_cast<const NotFound*>(&error) != nullptr  ? "not_found"
                                                                       : "refused"}};
}

Json result_of(const std::string& answer_line) {
  Json answer = Json::parse(answer_line);
  if (!answer.contains("error")) return std::move(answer["result"]);
  if (answer["kind"] == "usage") throw UsageError(answer["error"]);
  if (answer["kind"] == "forbidden") throw Forbidden(answer["error"]);
  if (answer["kind"] == "not_found") throw NotFound(answer["error"]);
  throw Error(answer["error"]);
}

bool MasterClient::connect() {
  // The master never speaks unasked, so anything to read means that it has gone.
  char byte = 0;
  if (socket_ && ::recv(socket_.get(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN) return true;
  const MasterAddress master(home_);
  socket_ = Fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&master.address), sizeof master.address) == 0)
    return true;
  if (errno == EACCES) fail_errno("cannot connect to {}", home_.master_socket().native());
  socket_ = Fd();
  return false;
}

Json MasterClient::call(const std::string& command, const Json& arguments) {
  return exchange(request_line(command, arguments));
}

Json MasterClient::exchange(const std::string& request, Millis patience) {
  if (request.size() > kLongestRequest) fail("the request is larger than the limit of {} bytes", kLongestRequest);
  if (!connect())
    throw MasterUnavailable(
        fmt::format("etlmaster is not running in {}; start it with: etlctl up", home_.root().native()));
  const auto check = [&](ssize_t count) {
    if (count > 0 || (count < 0 && errno == EINTR)) return std::max<ssize_t>(count, 0);
    socket_ = Fd();
    throw MasterUnavailable("etlmaster stopped before it answered; see whether the request took effect");
  };
  if (patience > 0) {
    const timeval limit{patience / kSecond, 0};
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
      ::setsockopt(socket_.get(), SOL_SOCKET, option, &limit, sizeof limit);
  }
  for (std::size_t sent = 0; sent < request.size();) {
    sent += check(::send(socket_.get(), request.data() + sent, request.size() - sent, MSG_NOSIGNAL));
  }
  std::string answer;
  std::array<char, 65536> block;
  while (!answer.ends_with('\n'))
    answer.append(block.data(), check(::recv(socket_.get(), block.data(), block.size(), 0)));
  return result_of(answer);
}

Json ask_master(const Home& home, const std::string& command, const Json& arguments, bool even_if_stopped) {
  return ask_master(home, request_line(command, arguments), even_if_stopped);
}

Json ask_master(const Home& home, const std::string& request, bool even_if_stopped) {
  MasterClient client(home);
  return !await_master(client, home) && even_if_stopped ? ask_one_shot_master(home, request) : client.exchange(request);
}

Json ask_master_for(const Json& caller, const Home& home, const std::string& command, const Json& arguments) {
  MasterClient client(home);
  await_master(client, home);
  return client.exchange(request_line(command, arguments, caller), kLongestAnswer);
}

}  // namespace etl
