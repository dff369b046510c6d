#include "master/script_message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace etl {

ScriptMessage ScriptMessage::parse(std::string_view text) {
  constexpr std::array<std::string_view, 7> kHeaders{"SYSTEM", "JOB", "TXDATE", "TYPE", "ATT", "SUBJECT", "CONTENT"};
  std::map<std::string, std::string> headers;
  std::string body;
  for (std::string_view line : split(without_bom(text), '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t colon = line.find(':');
    const std::string name = colon == std::string_view::npos ? "" : to_upper(trim(line.substr(0, colon)));
    const bool in_content = headers.contains("CONTENT");
    if (!in_content && std::ranges::count(kHeaders, name) > 0 && !headers.contains(name)) {
      line = trim(line.substr(colon + 1));
      headers[name] = line;
      if (name != "CONTENT") continue;
    } else if (!in_content && to_lower(trim(line)) == "automation message notification") {
      continue;
    }
    body.append(line).push_back('\n');
  }

  ScriptMessage message{.date = Date::try_parse(headers["TXDATE"]), .type = to_lower(headers["TYPE"])};
  if (!headers["JOB"].empty()) message.job = to_upper(headers["SYSTEM"] + "." + headers["JOB"]);
  const std::string date = message.date ? message.date->iso() : headers["TXDATE"];
  message.text =
      fmt::format("{}{} says", message.job.empty() ? "a script" : message.job, date.empty() ? "" : " for " + date);
  if (!message.type.empty()) message.text += fmt::format(" ({})", headers["TYPE"]);
  std::vector<std::string> parts{headers["SUBJECT"], std::string(trim(body))};
  if (!headers["ATT"].empty()) parts.push_back("Attached: " + headers["ATT"]);
  std::erase(parts, "");
  message.text += parts.empty() ? " nothing" : ": " + join(parts, "\n");
  std::ranges::replace_if(message.text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 127; }, ' ');
  return message;
}

std::string_view ScriptMessage::occasion() const {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kOccasions{{{"done", "done"},
                                                                                     {"failed", "failed"},
                                                                                     {"missing", "late"},
                                                                                     {"receiving", "corrupt"},
                                                                                     {"recorderror", "rejects"}}};
  for (const auto& [name, kind] : kOccasions) {
    if (name == type) return kind;
  }
  return {};
}

}  // namespace etl
