#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace etl {

class ObjectReader;

struct MailServer {
  std::string url;  // smtp:// or smtps://
  std::string from;
  bool require_tls = true;
  std::string user;
  fs::path password_file;
};

// One way to reach one user.
struct Destination {
  std::string user;
  std::string channel;  // mail, webhook or command

  auto operator<=>(const Destination&) const = default;
};

struct AlertUser {
  std::vector<std::string> mail;
  std::string webhook;
  fs::path webhook_file;  // holds the URL, where that is a secret
  std::vector<std::string> command;

  std::set<Destination> destinations(const std::string& name) const;
};

struct AlertRule {
  std::set<std::string, std::less<>> kinds;
  std::set<std::string, std::less<>> subjects;  // systems and jobs; none is all
  std::set<Destination> to;
};

// "alerts" in etc/etl.json.
struct AlertSettings {
  MailServer smtp;
  fs::path ca_file;
  std::map<std::string, AlertUser> users;
  std::vector<AlertRule> rules;
  Millis spacing = 30 * kSecond;  // between messages to a destination; what happens meanwhile is grouped
  Millis timeout = 30 * kSecond;
  Millis down_after = kMinute;  // for which a daemon may be gone before that is an alert
  int report_minute = 0;
  std::set<Destination> report_to;

  static AlertSettings read(const ObjectReader& settings, const fs::path& home);
  // `job` is SYS.JOB, or empty for what concerns none.
  std::set<Destination> destinations(std::string_view kind, std::string_view job) const;
};

}  // namespace etl
