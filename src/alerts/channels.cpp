#include "alerts/channels.hpp"

#include "base/error.hpp"
#include "base/first_line.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "ipc/courier.hpp"

namespace etl {
namespace {

std::string first_line_of(const fs::path& file) { return first_line(read_file(file), file.native()); }

void run_alert_command(const Home& home, std::vector<std::string> argv, Millis timeout, const Json& message) {
  constexpr int kTimedOut = 124;
  const std::string program = argv[0];
  argv.insert(argv.begin(),
              {"timeout", "--kill-after=2", fmt::format("{}.{:03}", timeout / kSecond, timeout % kSecond)});
  const Finished finished = run_program({.argv = std::move(argv),
                                         .environment = {{"AUTO_HOME", home.root()},
                                                         {"ETL_ALERT_ID", message["id"]},
                                                         {"ETL_ALERT_SUBJECT", message["subject"]}},
                                         .folder = home.root()},
                                        dump_json(message) + "\n");
  if (finished.exit_code == kTimedOut) fail("{} did not end within {}", program, format_duration(timeout));
  if (finished.exit_code != 0)
    fail("{} {}. {}", program, describe_exit(finished.status), trim(finished.err).substr(0, 500));
}

}  // namespace

void deliver(const Home& home, const AlertSettings& settings, const Destination& destination, const Json& message) {
  const auto found = settings.users.find(destination.user);
  if (found == settings.users.end() || !found->second.destinations(destination.user).contains(destination))
    fail("etc/etl.json no longer says how; `etlctl alerts drop {}` gives these alerts up", destination.user);
  const AlertUser& user = found->second;
  if (destination.channel == "command") return run_alert_command(home, user.command, settings.timeout, message);

  Json order{{"message", message}, {"timeout", settings.timeout}, {"ca_file", settings.ca_file.native()}};
  if (destination.channel == "webhook") {
    order["url"] = user.webhook_file.empty() ? user.webhook : first_line_of(user.webhook_file);
  } else {
    const MailServer& smtp = settings.smtp;
    order.update({{"url", smtp.url},
                  {"from", smtp.from},
                  {"to", user.mail},
                  {"require_tls", smtp.require_tls},
                  {"user", smtp.user},
                  {"password", smtp.user.empty() ? "" : first_line_of(smtp.password_file)}});
  }
  run_courier(destination.channel, order);
}

void deliver_lineage(const LineageSettings& receiver, const AlertSettings& settings, const Json& event) {
  if (receiver.url.empty())
    fail("etc/etl.json no longer names a receiver; `etlctl alerts drop openlineage` gives these events up");
  run_courier("webhook",
              {{"message", event},
               {"key", event["run"]["runId"].get<std::string>() + "-" + event["eventType"].get<std::string>()},
               {"url", receiver.url},
               {"token", receiver.token_file.empty() ? "" : first_line_of(receiver.token_file)},
               {"timeout", settings.timeout},
               {"ca_file", settings.ca_file.native()}});
}

}  // namespace etl
