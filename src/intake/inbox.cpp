#include "intake/inbox.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace etl {

void ring_on_news(EventLoop& loop, ReceiveFolder& folder, Timer& timer) {
  constexpr Millis kGrowthInterval = 100;
  loop.on_readable(folder.notifications(), [&folder, &timer] {
    const ReceiveFolder::News news = folder.read_notifications();
    if (news != ReceiveFolder::News::None) timer.ring_within(news == ReceiveFolder::News::Change ? 0 : kGrowthInterval);
  });
}

Inbox::Inbox(Daemon& daemon, const fs::path& folder, MasterClient& master, Timer& timer)
    : zone_(Zone::named(daemon.settings().timezone)),
      folder_(folder),
      master_(master),
      timer_(timer),
      around_{folder_, daemon.settings(), &daemon.loop(), [&timer] { timer.ring_within(0); }} {
  ring_on_news(daemon.loop(), folder_, timer);
}

void Inbox::refresh(bool rescan) {
  folder_.refresh(rescan);
  controls_.clear();
  waiting_ = Json::array();
  first_waiting_.clear();
  const auto is_plain_file = [&](const std::string& name) {
    return folder_.find(name) != nullptr && folder_.find(name)->state.regular;
  };
  std::erase_if(arrivals_, [&](const auto& entry) { return !is_plain_file(entry.first); });
  const Date today = zone_.day_of(wall_clock());
  for (const auto& [name, entry] : folder_.entries()) {
    if (!entry.state.regular || arrivals_.contains(name)) continue;
    if (auto parsed = ControlName::parse(name, today)) arrivals_.try_emplace(name, name, std::move(*parsed));
  }
}

void Inbox::find_controls() {
  std::set<std::string> names;
  for (const auto& entry : arrivals_) names.insert(entry.second.name().source);
  sources_ = names.empty() ? Json::object() : master_.call("intake.sources", {{"sources", names}});
  around_.claims.clear();
  // The long forms first: a file that one of them lists is data, even if its name has the short form.
  for (const bool short_form : {false, true}) {
    for (auto& [name, arrival] : arrivals_) {
      if (arrival.name().short_form != short_form) continue;
      if (short_form && (!defines(arrival.name().source) || around_.claims.contains(name))) continue;
      controls_.push_back(&arrival);
      for (const ControlLine& line : arrival.content(folder_).lines) ++around_.claims[line.name];
    }
  }
  std::ranges::stable_sort(controls_, {},
                           [](const Arrival* arrival) -> const std::string& { return arrival->name().digits; });
}

void Inbox::for_each_whole(const std::function<void(Whole)>& take) {
  find_controls();
  for (Arrival* arrival : controls_) {
    const std::string& source = arrival->name().source;
    const bool defined = defines(source);
    if (const auto older = first_waiting_.find(source); defined && older != first_waiting_.end()) {
      note_waiting(*arrival, {"an older delivery of its source goes first: " + older->second});
      continue;
    }
    Arrival::Checked checked = arrival->check(around_, defined ? std::optional<bool>(sources_[source]) : std::nullopt);
    checked.wait ? note_waiting(*arrival, *checked.wait) : take({arrival, std::move(checked)});
  }
}

void Inbox::note_waiting(const Arrival& arrival, const Arrival::Wait& wait) {
  Json& entry = waiting_.emplace_back(Json::object());
  entry["control"] = escape_bytes(arrival.file_name());
  entry["source"] = arrival.name().source;
  entry["date"] = arrival.name().digits;
  entry["reason"] = wait.reason;
  entry["notable"] = wait.notable;
  first_waiting_.emplace(arrival.name().source, entry["control"]);
  if (wait.until) timer_.ring_within(*wait.until - steady_clock() + 1);
}

std::vector<std::string> Inbox::strays() const {
  std::set<std::string_view> controls;
  for (const Arrival* arrival : controls_) controls.insert(arrival->file_name());
  std::vector<std::string> names;
  for (const auto& [name, entry] : folder_.entries()) {
    const bool overdue = steady_clock() - entry.changed >= around_.settings.grace;
    if (overdue && !controls.contains(name) && !around_.claims.contains(name)) names.push_back(escape_bytes(name));
  }
  return names;
}

}  // namespace etl
