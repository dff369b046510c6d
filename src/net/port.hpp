#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/event_loop.hpp"
#include "home/network_settings.hpp"

namespace etl {

struct Peer {
  std::string address;
  bool encrypted = false;

  bool may_send_secrets() const { return encrypted || is_loopback(address); }
};

// A TCP connection, with or without TLS, for the loop's thread alone, and one operation at a time. When it breaks or
// times out, the pending callback is dropped uncalled; it closes when nothing refers to it any more.
class Connection {
 public:
  using Done = std::function<void()>;

  virtual ~Connection() = default;

  // Appends to `input`. The deadline is on the steady clock.
  virtual void read(Millis deadline, Done done) = 0;
  virtual void write(std::string bytes, Done done) = 0;
  // Writes, then closes so that the peer can read it all even if it is still sending.
  virtual void finish(std::string bytes) = 0;

  Peer peer;
  std::string input;
};

// Accepts connections on all the listeners of a port. At the limit, the one that has been silent longest makes room.
class Port {
 public:
  using OnConnection = std::function<void(std::shared_ptr<Connection>)>;

  // `key` is the port's name in etc/etl.json.
  Port(EventLoop& loop, const PortSettings& settings, const std::string& key, OnConnection on_connection);
  ~Port();

  // With the port numbers that were really taken.
  const std::vector<Listener>& listeners() const;
  // May be called from any thread.
  int connections() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace etl
