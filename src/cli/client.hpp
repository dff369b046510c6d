#pragma once

#include <optional>
#include <string>

#include "api/gateway.hpp"
#include "command/spec.hpp"

namespace etl {

// Reaches the table of commands: in the home, or with --agent over the network.
class Client {
 public:
  explicit Client(const Invocation& invocation);

  Json call(const std::string& command, Json arguments);
  // Null with --agent.
  Gateway* local() { return gateway_ ? &*gateway_ : nullptr; }

 private:
  std::string agent_;
  std::optional<Gateway> gateway_;
};

// Sends a line to the agent at [tls://|tcp://]HOST:PORT, after the token if there is one, and returns the middle line
// of the reply.
std::string ask_agent(const std::string& address, const std::string& line);

}  // namespace etl
