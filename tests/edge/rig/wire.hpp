#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/json.hpp"

namespace etl::test {

// A plain TCP client of a port on 127.0.0.1, which shares no code with the agent. Reads throw after a minute.
class Wire {
 public:
  // `from` is an address of this machine.
  explicit Wire(int port, const std::string& from = "127.0.0.1");

  // False if the other side has gone.
  bool send(std::string_view bytes) const;
  void stop_sending() const;
  // These return less only if the connection ends.
  std::string read_through(std::string_view end);
  std::string read_bytes(std::size_t count);
  std::string read_to_end() { return read_bytes(std::string::npos); }
  bool has_input() const;

 private:
  bool fill();

  Fd socket_;
  std::string input_;
};

using Headers = std::map<std::string, std::string>;

struct Answer {
  int status = 0;
  Headers headers;  // by lower-case name
  std::string body;

  Json json() const { return Json::parse(body); }
  std::string error() const { return json().at("error"); }
};

// `start` is as in "GET /healthz". Host and Content-Length are added unless given.
std::string http_request(const std::string& start, Headers headers = {}, const std::string& body = "");
Answer read_answer(Wire& wire);

// An address of this machine that is not a loopback one, so that the agent takes its user for another host.
std::optional<std::string> outward_address();

}  // namespace etl::test
