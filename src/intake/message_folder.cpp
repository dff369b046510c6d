#include "intake/message_folder.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "daemon/log.hpp"

namespace etl {
namespace {

constexpr std::int64_t kLongestMessage = 64 << 10;
constexpr std::size_t kMessagesPerRequest = 100;

fs::path message_path(const Home& home) {
  fs::path folder = home.root() / "DATA/message";
  make_folders_durably(folder);
  return folder;
}

std::string kept_name(const std::string& name, const FileState& state) {
  return fmt::format("{}.{}.kept", name.substr(0, 200), state.modified);
}

}  // namespace

MessageFolder::MessageFolder(Daemon& daemon, MasterClient& master, Timer& timer)
    : settle_(daemon.settings().settle), folder_(message_path(daemon.home())), master_(master), timer_(timer) {
  ring_on_news(daemon.loop(), folder_, timer);
}

bool MessageFolder::is_ready(const std::string& name, const ReceiveFolder::Entry& entry) {
  if (!entry.state.regular || !to_lower(name).ends_with(".msg") || entry.open_for_writing) return false;
  if (const auto stuck = stuck_.find(name); stuck != stuck_.end() && stuck->second == entry.state) return false;
  // A shell script may add it a line at a time.
  const Millis left = entry.renamed_in ? 0 : entry.changed + settle_ - steady_clock();
  if (left > 0) timer_.ring_within(left + 1);
  return left <= 0;
}

Json MessageFolder::read(const std::string& name, const FileState& state) const {
  const fs::path path = folder_.path() / name;
  Json message;
  message["key"] = fmt::format("{} {} {} {}", escape_bytes(name), state.inode, state.bytes, state.modified);
  message["name"] = escape_bytes(name);
  std::string bytes(std::min(state.bytes, kLongestMessage), '\0');
  try {
    bytes.resize(read_some(open_file(path, O_RDONLY | O_NOFOLLOW).get(), bytes.data(), bytes.size(), path));
    if (state.bytes > kLongestMessage) {
      bytes.resize(std::min(bytes.size(), bytes.rfind('\n')));
      message["problem"] = "it is longer than 64 KiB";
    }
  } catch (const Error& error) {
    bytes.clear();
    message["problem"] = escape_bytes(error.what());
  }
  if (message.contains("problem")) message["kept"] = escape_bytes(kept_name(name, state));
  message["bytes"] = escape_bytes(bytes);
  return message;
}

void MessageFolder::pass(bool rescan) {
  if (!fs::is_directory(folder_.path())) return;
  folder_.refresh(rescan);
  std::erase_if(stuck_, [&](const auto& entry) { return folder_.find(entry.first) == nullptr; });
  std::vector<std::pair<std::string, FileState>> taken;
  Json messages = Json::array();
  for (const auto& [name, entry] : folder_.entries()) {
    if (taken.size() == kMessagesPerRequest || !is_ready(name, entry)) continue;
    taken.emplace_back(name, entry.state);
    messages.push_back(read(name, entry.state));
  }
  if (taken.empty()) return;
  master_.call("intake.messages", {{"messages", messages}});
  for (std::size_t i = 0; i < taken.size(); ++i) remove(taken[i].first, taken[i].second, messages[i].contains("kept"));
  timer_.ring_within(0);
}

void MessageFolder::remove(const std::string& name, const FileState& state, bool keep) {
  const fs::path path = folder_.path() / name;
  // Otherwise the name is another message's by now.
  if (FileState::of(path) != state) return;
  std::error_code problem;
  keep ? fs::rename(path, folder_.path() / kept_name(name, state), problem) : void(fs::remove(path, problem));
  if (!problem) return;
  log_warning("cannot remove {}: {}", escape_bytes(path.native()), problem.message());
  stuck_[name] = state;
}

}  // namespace etl
