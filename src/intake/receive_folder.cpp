#include "intake/receive_folder.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace etl {

ReceiveFolder::ReceiveFolder(fs::path folder)
    : folder_(std::move(folder)), inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (!inotify_) fail_errno("cannot watch {} (see the sysctl fs.inotify.max_user_instances)", folder_.native());
  watch();
}

// A watch stays with its folder, and says nothing when another is mounted over it or takes its name.
void ReceiveFolder::watch() {
  constexpr std::uint32_t kEvents =
      IN_CREATE | IN_OPEN | IN_MODIFY | IN_CLOSE | IN_MOVE | IN_DELETE | IN_ATTRIB | IN_EXCL_UNLINK;
  // Without IN_MASK_ADD, the kernel would drop events while it replaces the mask.
  const int watch = ::inotify_add_watch(inotify_.get(), folder_.c_str(), kEvents | IN_MASK_ADD);
  if (watch < 0 && errno == ENOSPC)
    fail("cannot watch {}: this user has no watch left; raise the sysctl fs.inotify.max_user_watches",
         folder_.native());
  if (watch < 0) fail_errno("cannot watch {}", folder_.native());
  if (watch == watch_) return;
  if (watch_ >= 0) ::inotify_rm_watch(inotify_.get(), watch_);
  watch_ = watch;
  entries_.clear();
}

ReceiveFolder::News ReceiveFolder::read_notifications() {
  News news = News::None;
  alignas(inotify_event) std::array<char, 65536> buffer;
  for (ssize_t size = 0; (size = ::read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof *event + event->len;
      overflowed_ = overflowed_ || (event->mask & IN_Q_OVERFLOW) != 0;
      if (event->wd == watch_ && event->len > 0 && (event->mask & IN_ISDIR) == 0)
        news = std::max(news, note(event->name, event->mask));
    }
  }
  return overflowed_ ? News::Change : news;
}

ReceiveFolder::News ReceiveFolder::note(const std::string& name, std::uint32_t mask) {
  if ((mask & (IN_OPEN | IN_CLOSE_NOWRITE)) != 0) {
    // An open that follows the creation is the writer's, unless the file was made by a link and it is only being read.
    const auto found = entries_.find(name);
    if (found == entries_.end() || !found->second.only_created) return News::None;
    Entry& entry = found->second;
    entry.openings = (mask & IN_OPEN) != 0 ? entry.openings + 1 : entry.openings - 1;
    // What has content that nobody wrote was made by a link.
    entry.only_created = entry.openings > 0 && entry.state.bytes == 0;
    const bool was_open = std::exchange(entry.open_for_writing, entry.only_created);
    return was_open && !entry.open_for_writing ? News::Change : News::None;
  }
  Entry& entry = entries_[name];
  with_news_.insert(name);
  if ((mask & (IN_CREATE | IN_MOVED_TO)) != 0) {
    entry = {.renamed_in = (mask & IN_MOVED_TO) != 0, .only_created = (mask & IN_CREATE) != 0};
  } else if ((mask & IN_MODIFY) != 0) {
    entry = {.state = entry.state, .changed = steady_clock(), .open_for_writing = true};
    return News::Growth;
  } else if ((mask & IN_CLOSE_WRITE) != 0) {
    entry.open_for_writing = entry.only_created = false;
  }
  return News::Change;
}

void ReceiveFolder::look_at(const std::string& name, bool announced) {
  const auto state = FileState::of(folder_ / name);
  if (!state) return void(entries_.erase(name));
  Entry& entry = entries_[name];
  if (entry.state == *state) return;
  entry.state = *state;
  entry.changed = steady_clock();
  entry.renamed_in = entry.renamed_in && announced;
}

void ReceiveFolder::refresh(bool rescan) {
  if (rescan) watch();
  read_notifications();
  for (const std::string& name : std::exchange(with_news_, {})) look_at(name, true);
  if (!rescan && !overflowed_) return;
  std::set<std::string> names;
  for (auto& [name, entry] : entries_) {
    names.insert(name);
    // Its closing may be among the notifications that were lost.
    if (overflowed_) entry.open_for_writing = entry.only_created = false;
  }
  overflowed_ = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    std::error_code gone;
    if (entry.is_symlink(gone) || !entry.is_directory(gone)) names.insert(entry.path().filename());
  }
  for (const std::string& name : names) look_at(name, false);
}

const ReceiveFolder::Entry* ReceiveFolder::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

}  // namespace etl
