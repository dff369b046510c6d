#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"
#include "home/grant.hpp"

namespace etl {

class ObjectReader;

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;

  // "127.0.0.1:6346", "[::1]:6346", "etl.example.com:6346"
  static std::optional<Endpoint> try_parse(std::string_view text);
  std::string text() const;
};

// An address, or a block of them as in "10.1.0.0/16". IPv4 is held in its IPv6 form.
struct AddressBlock {
  std::array<std::uint8_t, 16> bytes{};
  int bits = 128;

  static std::optional<AddressBlock> try_parse(std::string_view text);
  bool contains(std::string_view address) const;
};

bool is_loopback(std::string_view address);

struct Certificate {
  fs::path chain_file;
  fs::path key_file;
};

struct Listener {
  Endpoint endpoint;
  std::optional<Certificate> tls;
};

struct PortSettings {
  std::vector<Listener> listeners;
  Millis idle_timeout = 30 * kSecond;
  int max_connections = 2000;
  std::int64_t max_upload = 32 << 20;

  // Only an admin's commands take files.
  std::int64_t largest_request(Role role) const {
    return role == Role::Admin ? max_upload : std::min<std::int64_t>(max_upload, 2 << 20);
  }
};

// Clients of the agent's port that cannot send AUTH.
struct TrustedClients {
  AddressBlock addresses;
  Grant grant;
};

// What a user or a group of this machine may do through etlctl.
struct LocalGrant {
  std::string user;
  std::string group;
  Grant grant;
};

// "agent", "console" and "access" in etc/etl.json.
struct NetworkSettings {
  PortSettings agent;
  PortSettings console;
  std::vector<std::string> console_names;  // that browsers may reach it by, in lower case
  std::vector<TrustedClients> trusted;
  std::vector<LocalGrant> local;
  int max_rate = 2000;  // requests a second from one caller

  static NetworkSettings read(const ObjectReader& settings, const fs::path& home);
};

}  // namespace etl
