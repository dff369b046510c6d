#pragma once

#include <map>
#include <set>
#include <string>

#include "base/time.hpp"
#include "spool/delivery.hpp"

namespace etl {

// What lies in `receive`. Rescans are the truth; inotify makes them rare, and tells how a file came to be there.
class ReceiveFolder {
 public:
  struct Entry {
    FileState state;
    Millis changed = 0;  // on the steady clock
    bool renamed_in = false;
    bool open_for_writing = false;
    bool only_created = false;  // and neither written nor closed since
    int openings = 0;           // while it is only created
  };
  enum class News { None, Growth, Change };

  explicit ReceiveFolder(fs::path folder);

  int notifications() const { return inotify_.get(); }
  News read_notifications();
  // Brings the entries up to date: those with news, or all.
  void refresh(bool rescan);

  const fs::path& path() const { return folder_; }
  const std::map<std::string, Entry>& entries() const { return entries_; }
  const Entry* find(const std::string& name) const;

 private:
  void watch();
  News note(const std::string& name, std::uint32_t mask);
  void look_at(const std::string& name, bool announced);

  fs::path folder_;
  Fd inotify_;
  int watch_ = -1;
  std::map<std::string, Entry> entries_;
  std::set<std::string> with_news_;
  bool overflowed_ = false;
};

}  // namespace etl
