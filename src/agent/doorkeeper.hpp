#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "api/caller.hpp"
#include "home/settings.hpp"
#include "net/port.hpp"
#include "store/database.hpp"

namespace etl {

class TooManyFailures : public Error {
 public:
  using Error::Error;
};

// Establishes who is calling, or throws Unauthenticated. It blocks, and any thread may use it.
// Accounts are looked up for every request, so that revoking one takes effect at once.
class Doorkeeper {
 public:
  static constexpr Millis kSessionLifetime = 24 * kHour;

  Doorkeeper(Home home, const NetworkSettings& settings) : home_(std::move(home)), settings_(settings) {}

  std::optional<Caller> by_address(const Peer& peer) const;
  static Caller by_token(const Database& store, const std::string& token, const Peer& peer);
  Caller by_session(const Database& store, const std::string& session, const Peer& peer);

  // These two return a new session's secret. Sessions last no longer than the process.
  std::string sign_in(const Database& store, const std::string& name, const std::string& password, const Peer& peer);
  std::string redeem(const std::string& code, const Peer& peer);
  void sign_out(const std::string& session);

 private:
  struct Session {
    std::string name;
    std::string password_hash;  // empty after a one-time code, which only the home's owner can make
    Millis ends = 0;
  };
  struct Failures {
    int count = 0;
    Millis forgotten = 0;
  };

  std::string open_session(const Caller& caller, const std::string& password_hash);
  void check_failures(const std::string& name, const Peer& peer);
  [[noreturn]] void turn_away(const std::string& name, const Peer& peer, const std::string& cause);

  const Home home_;
  const NetworkSettings& settings_;
  std::mutex mutex_;
  std::map<std::string, Session> sessions_;   // by the digest of their secret
  std::map<std::string, Failures> failures_;  // by address, and by address and name
};

}  // namespace etl
