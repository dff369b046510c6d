#include "alerts/message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestSubject = 150;
constexpr std::size_t kLongestLine = 1000;
constexpr std::size_t kMostLines = 200;

std::string one_line(std::string text, std::size_t limit) { return shortened(printable(std::move(text)), limit); }

std::string describe_one(const Json& alert) {
  std::string text = fmt::format("{}\n\nEvent: {}\nTime:  {}\n", alert["message"].get<std::string>(),
                                 alert["kind"].get<std::string>(), alert["at"].get<std::string>());
  const std::string job = alert["job"];
  if (job.empty() || alert["date"].is_null()) return text;
  const char* command =
      alert["kind"] == "failed" || alert["kind"] == "rejects" || alert["kind"] == "done" ? "logs" : "why";
  return text + fmt::format("More:  etlctl {} {} --date {}\n", command, job, alert["date"].get<std::string>());
}

// "12 alerts: 10 failed, 2 late"
std::string tally(const Json& alerts) {
  std::map<std::string, int> counts;
  for (const Json& alert : alerts) ++counts[alert["kind"]];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", count, kind));
  return fmt::format("{} alerts: {}", alerts.size(), join(parts, ", "));
}

std::string describe_many(const Json& alerts) {
  // A failure must not be what is cut off behind hundreds of successes.
  std::vector<const Json*> order;
  for (const Json& alert : alerts) order.push_back(&alert);
  std::ranges::stable_partition(order, [](const Json* alert) { return (*alert)["kind"] != "done"; });
  order.resize(std::min(order.size(), kMostLines));
  std::string text = tally(alerts) + "\n\n";
  for (const Json* alert : order)
    text += fmt::format("{}  {}\n", (*alert)["at"].get<std::string>(), one_line((*alert)["message"], kLongestLine));
  if (alerts.size() > order.size())
    text += fmt::format("and {} more; `etlctl alerts list` shows them all\n", alerts.size() - order.size());
  return text;
}

}  // namespace

Json compose_message(const Json& alerts, const std::string& home_id) {
  const Json& first = alerts.front();
  std::string subject = alerts.size() == 1 ? first["message"].get<std::string>() : tally(alerts);
  std::string text = alerts.size() == 1 ? describe_one(first) : describe_many(alerts);
  if (first["kind"] == "report") {
    subject = "daily report, " + first["date"].get<std::string>();
    text = first["message"];
  }
  return {{"id", fmt::format("{}.{}.{}", home_id, first["id"].dump(), alerts.back()["id"].dump())},
          {"subject", "[etlauto] " + one_line(subject, kLongestSubject)},
          {"text", text},
          {"alerts", alerts}};
}

}  // namespace etl
