#pragma once

// The master's socket speaks lines of JSON: {"command", "arguments"} is answered by {"result"}, or by {"error",
// "kind"}. An answer comes only after what it reports is on disk. The home's owner may add "caller", to speak for
// someone else.

#include <sys/un.h>

#include <string>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "home/home.hpp"
#include "ipc/refusals.hpp"

namespace etl {

// The socket's address, good while this lives. It goes through a descriptor, since a home's path may be too long for
// one.
struct MasterAddress {
  explicit MasterAddress(const Home& home);

  Fd folder;
  sockaddr_un address{};
};

std::string request_line(const std::string& command, const Json& arguments);
std::string request_line(const std::string& command, const Json& arguments, const Json& caller);
Json error_answer(const Error& error);
// Returns the result, or throws the error.
Json result_of(const std::string& answer_line);

class MasterClient {
 public:
  explicit MasterClient(Home home) : home_(std::move(home)) {}

  // Connects if need be, and says whether that worked.
  bool connect();
  Json call(const std::string& command, const Json& arguments);
  // A `patience` of 0 waits for ever.
  Json exchange(const std::string& request, Millis patience = 0);

 private:
  Home home_;
  Fd socket_;
};

// For people's commands: waits for a master that is starting. With `even_if_stopped` and no master, runs one just for
// this request, which starts no job.
Json ask_master(const Home& home, const std::string& command, const Json& arguments, bool even_if_stopped);
Json ask_master(const Home& home, const std::string& request, bool even_if_stopped);
// For the agent, which runs no master and does not wait for ever. A null `caller` is the agent itself.
Json ask_master_for(const Json& caller, const Home& home, const std::string& command, const Json& arguments);

}  // namespace etl
