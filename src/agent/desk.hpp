#pragma once

#include <atomic>
#include <exception>
#include <string>
#include <string_view>

#include "agent/doorkeeper.hpp"
#include "agent/request_rate.hpp"
#include "api/gateway.hpp"
#include "net/workers.hpp"

namespace etl {

struct Refusal {
  int status = 500;  // as in HTTP
  std::string text;
};

// What both ports share.
class Desk {
 public:
  Desk(EventLoop& loop, const Home& home_folder, const Settings& home_settings);

  // A master that is slow to answer must not keep anyone from reading the store.
  Workers& workers_for(std::string_view command);

  std::unique_ptr<Database> open_store() const;
  // Counts as one of the caller's requests.
  Gateway gateway(const Caller& caller, std::unique_ptr<Database> store = nullptr);
  // Says what an exception means to the client. Denied access and the agent's own faults go to its log.
  Refusal refuse(const std::exception& error, const Peer& peer);

  const Home& home;
  const Settings& settings;
  Doorkeeper doorkeeper;
  Workers readers;
  Workers forwarders;
  Workers password_checker;
  std::atomic<std::int64_t> requests = 0;
  std::atomic<std::int64_t> denials = 0;

 private:
  RequestRate rate_;
  std::atomic<Millis> log_credit_ = 0;
};

// Empty text is no arguments. Throws a UsageError.
Json parse_arguments(std::string_view text);

}  // namespace etl
