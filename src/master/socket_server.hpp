#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

#include "daemon/event_loop.hpp"
#include "home/home.hpp"

namespace etl {

// Listens on var/master.sock, which only the home's owner and group can reach. Each connection has one request at a
// time.
class SocketServer {
 public:
  using Reply = std::function<void(std::string line)>;
  // `user` is that of the process at the other end, as the kernel vouches.
  using OnRequest = std::function<void(const std::string& line, uid_t user, Reply reply)>;

  SocketServer(EventLoop& loop, const Home& home, OnRequest on_request);
  ~SocketServer();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace etl
