#include "edge/rig/wire.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::test {

Wire::Wire(int port, const std::string& from) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{60, 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket_.get(), SOL_SOCKET, option, &patience, sizeof patience);
  const sockaddr_in source{.sin_family = AF_INET, .sin_addr = {::inet_addr(from.c_str())}};
  const sockaddr_in target{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if ((from != "127.0.0.1" && ::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&source), sizeof source) != 0) ||
      ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0) {
    fail_errno("cannot connect to port {} from {}", port, from);
  }
}

bool Wire::send(std::string_view bytes) const {
  return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

void Wire::stop_sending() const { ::shutdown(socket_.get(), SHUT_WR); }

bool Wire::has_input() const {
  pollfd watched{socket_.get(), POLLIN, 0};
  return !input_.empty() || ::poll(&watched, 1, 0) > 0;
}

bool Wire::fill() {
  std::array<char, 65536> block;
  const ssize_t count = ::recv(socket_.get(), block.data(), block.size(), 0);
  if (count < 0 && errno == EINTR) return true;
  if (count < 0 && errno != ECONNRESET) fail_errno("nothing more came after \"{}\"", input_.substr(0, 200));
  if (count > 0) input_.append(block.data(), count);
  return count > 0;
}

std::string Wire::read_through(std::string_view end) {
  while (input_.find(end) == std::string::npos) {
    if (!fill()) return std::exchange(input_, {});
  }
  return read_bytes(input_.find(end) + end.size());
}

std::string Wire::read_bytes(std::size_t count) {
  while (input_.size() < count) {
    if (!fill()) break;
  }
  std::string bytes = input_.substr(0, count);
  input_.erase(0, count);
  return bytes;
}

std::string http_request(const std::string& start, Headers headers, const std::string& body) {
  headers.emplace("Host", "127.0.0.1");
  if (!headers.contains("Transfer-Encoding")) headers.emplace("Content-Length", std::to_string(body.size()));
  std::string text = start + " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n" + body;
}

Answer read_answer(Wire& wire) {
  const std::string head = wire.read_through("\r\n\r\n");
  if (!head.starts_with("HTTP/1.1 ")) fail("this is no answer: \"{}\"", head);
  Answer answer{std::stoi(head.substr(9))};
  for (const std::string_view line : split(head, '\n')) {
    if (const std::size_t colon = line.find(": "); colon != std::string_view::npos)
      answer.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 2));
  }
  if (answer.headers.contains("content-length"))
    answer.body = wire.read_bytes(std::stoul(answer.headers["content-length"]));
  return answer;
}

std::optional<std::string> outward_address() {
  ifaddrs* all = nullptr;
  if (::getifaddrs(&all) != 0) fail_errno("cannot list the interfaces");
  std::optional<std::string> found;
  for (const ifaddrs* each = all; each != nullptr && !found; each = each->ifa_next) {
    if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET &&
        (each->ifa_flags & (IFF_LOOPBACK | IFF_UP)) == IFF_UP)
      found = ::inet_ntoa(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr);
  }
  ::freeifaddrs(all);
  return found;
}

}  // namespace etl::test
