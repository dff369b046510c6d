#include "home/alert_settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/mail_address.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

using Names = std::vector<std::string>;

// What a rule can say after "on", and the kinds of event that it stands for.
const std::map<std::string, Names>& occasions() {
  static const std::map<std::string, Names> kOccasions = [] {
    std::map<std::string, Names> all{{"set_aside", {"unknown", "corrupt", "duplicate", "bypass", "precheck_failed"}}};
    for (const char* kind : {"failed",
                             "done",
                             "late",
                             "rejects",
                             "deadline_at_risk",
                             "deadline_missed",
                             "correction",
                             "unknown",
                             "corrupt",
                             "duplicate",
                             "bypass",
                             "unclaimed",
                             "move_failed",
                             "clock_missed",
                             "warning",
                             "retry",
                             "accepted",
                             "waiting",
                             "applied",
                             "message",
                             "precheck_failed",
                             "precheck_passed",
                             "table_changed",
                             "mapping_changed",
                             "daemon_down"}) {
      all[kind] = {kind};
    }
    all["trouble"] = {"failed",          "late",       "rejects",         "deadline_at_risk",
                      "deadline_missed", "correction", "unknown",         "corrupt",
                      "duplicate",       "bypass",     "unclaimed",       "move_failed",
                      "clock_missed",    "message",    "precheck_failed", "daemon_down"};
    return all;
  }();
  return kOccasions;
}

template <typename Map>
const auto& look_up(const Map& map, const std::string& name, const ObjectReader& reader, std::string_view key) {
  if (const auto found = map.find(name); found != map.end()) return found->second;
  Names known;
  known.reserve(map.size());
  for (const auto& entry : map) known.push_back(entry.first);
  const std::string nearest = suggestion(name, known);
  reader.reject(
      key, fmt::format("cannot have \"{}\"{}", name, nearest.empty() ? "; it knows: " + join(known, ", ") : nearest));
}

std::string checked_address(const std::string& address, const ObjectReader& reader, std::string_view key) {
  if (!is_bare_address(address))
    reader.reject(key, fmt::format(R"(must be a bare address such as "ops@example.com", not {})", dump_json(address)));
  return address;
}

MailServer read_mail_server(const ObjectReader& reader, const fs::path& home) {
  const auto server = Endpoint::try_parse(reader.required_text("server"));
  if (!server) reader.reject("server", R"(must be a host and a port, such as "mail.example.com:587")");
  const bool on_this_host = is_loopback(server->host);
  const std::size_t tls = reader.choice("tls", {"starttls", "implicit", "none"});
  MailServer smtp{.url = (tls == 1 ? "smtps://" : "smtp://") + server->text(),
                  .from = checked_address(reader.required_text("from"), reader, "from"),
                  .require_tls = reader.has("tls") ? tls != 2 : !on_this_host,
                  .user = reader.text("user")};
  if (!smtp.user.empty() || reader.has("password_file")) {
    reader.required_text("user");
    smtp.password_file = home / reader.required_text("password_file");
    if (!smtp.require_tls && !on_this_host) reader.reject("tls", "cannot be \"none\" where a password is sent");
  }
  return smtp;
}

AlertUser read_user(const ObjectReader& reader, const AlertSettings& settings, const fs::path& home) {
  AlertUser user{.webhook = reader.text("webhook"), .command = reader.texts("command")};
  for (const std::string& address : reader.texts("mail")) user.mail.push_back(checked_address(address, reader, "mail"));
  if (!user.mail.empty() && settings.smtp.url.empty()) reader.reject("mail", R"(needs "smtp" under "alerts")");
  if (reader.has("webhook") && !user.webhook.starts_with("http://") && !user.webhook.starts_with("https://"))
    reader.reject("webhook", "must begin with https:// or http://");
  if (reader.has("webhook_file")) {
    if (reader.has("webhook")) reader.reject("webhook_file", R"(cannot go with "webhook"; give one)");
    user.webhook_file = home / reader.required_text("webhook_file");
  }
  if (reader.has("command") && (!reader.find("command")->is_array() || user.command.empty()))
    reader.reject("command", R"(must list the program and each argument, as in ["/opt/send-sms", "5551234"])");
  return user;
}

class AlertsReader {
 public:
  AlertsReader(const ObjectReader& alerts, const fs::path& home) {
    if (alerts.has("smtp")) {
      settings.smtp = read_mail_server(
          {*alerts.find("smtp"), alerts.where("smtp"), {"server", "from", "tls", "user", "password_file"}}, home);
    }
    if (alerts.has("ca_file")) settings.ca_file = home / alerts.required_text("ca_file");
    settings.spacing = alerts.duration("spacing", settings.spacing);
    settings.down_after = alerts.duration("down_after", settings.down_after);
    settings.timeout = alerts.duration("timeout", settings.timeout);
    if (settings.timeout <= 0) alerts.reject("timeout", "must be more than nothing");
    for (const auto& [name, entry] : alerts.members("users")) {
      const ObjectReader reader(*entry, fmt::format("{}: user \"{}\"", alerts.where(), name),
                                {"mail", "webhook", "webhook_file", "command"});
      add_user(name, read_user(reader, settings, home), reader);
    }
    add_groups(alerts);
    for (const Json* item : alerts.items("rules")) add_rule({*item, alerts.where("rules"), {"on", "jobs", "to"}});
    if (alerts.has("report")) read_report({*alerts.find("report"), alerts.where("report"), {"at", "to"}});
  }

  AlertSettings settings;

 private:
  void add_user(const std::string& name, const AlertUser& user, const ObjectReader& reader) {
    const std::set<Destination>& ways = audiences_[name] = user.destinations(name);
    if (ways.empty()) fail(R"({} needs "mail", "webhook" or "command")", reader.where());
    settings.users[name] = user;
  }

  void add_groups(const ObjectReader& alerts) {
    std::map<std::string, std::set<Destination>> groups;
    for (const auto& [name, members] : alerts.members("groups")) {
      const Json entry{{name, *members}};
      const ObjectReader reader(entry, alerts.where("groups"), {name});
      if (audiences_.contains(name)) reader.reject(name, "is also the name of a user");
      groups[name] = audience(reader, name);
    }
    audiences_.merge(groups);
  }

  std::set<Destination> audience(const ObjectReader& reader, std::string_view key) const {
    std::set<Destination> all;
    for (const std::string& name : reader.texts(key)) all.merge(std::set(look_up(audiences_, name, reader, key)));
    if (all.empty()) reader.reject(key, "must name someone");
    return all;
  }

  void add_rule(const ObjectReader& reader) {
    AlertRule rule{.to = audience(reader, "to")};
    for (const std::string& occasion : reader.has("on") ? reader.texts("on") : Names{"trouble"}) {
      const Names& kinds = look_up(occasions(), occasion, reader, "on");
      rule.kinds.insert(kinds.begin(), kinds.end());
    }
    for (const std::string& subject : reader.texts("jobs")) {
      if (subject.find_first_of("*? ") != std::string::npos)
        reader.reject("jobs", R"(takes systems and jobs, such as "BIL" and "BIL.FEES", and no patterns)");
      rule.subjects.insert(to_upper(subject));
    }
    settings.rules.push_back(std::move(rule));
  }

  void read_report(const ObjectReader& reader) {
    const std::string at = reader.text("at", "07:00");
    const auto parts = split(at, ':');
    const std::int64_t hour = parse_integer(parts[0]).value_or(-1);
    const std::int64_t minute = parts.size() == 2 ? parse_integer(parts[1]).value_or(-1) : -1;
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59) reader.reject("at", R"(must be a time such as "07:00")");
    settings.report_minute = static_cast<int>(hour * 60 + minute);
    settings.report_to = audience(reader, "to");
  }

  std::map<std::string, std::set<Destination>> audiences_;  // of users and groups
};

}  // namespace

std::set<Destination> AlertUser::destinations(const std::string& name) const {
  std::set<Destination> ways;
  if (!mail.empty()) ways.insert({name, "mail"});
  if (!webhook.empty() || !webhook_file.empty()) ways.insert({name, "webhook"});
  if (!command.empty()) ways.insert({name, "command"});
  return ways;
}

AlertSettings AlertSettings::read(const ObjectReader& settings, const fs::path& home) {
  if (!settings.has("alerts")) return {};
  const ObjectReader alerts(
      *settings.find("alerts"), settings.where("alerts"),
      {"smtp", "ca_file", "users", "groups", "rules", "report", "spacing", "timeout", "down_after"});
  return AlertsReader(alerts, home).settings;
}

std::set<Destination> AlertSettings::destinations(std::string_view kind, std::string_view job) const {
  std::set<Destination> all;
  for (const AlertRule& rule : rules) {
    const bool concerned =
        rule.subjects.empty() || rule.subjects.contains(job) || rule.subjects.contains(job.substr(0, job.find('.')));
    if (concerned && rule.kinds.contains(kind)) all.insert(rule.to.begin(), rule.to.end());
  }
  return all;
}

}  // namespace etl
