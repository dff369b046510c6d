#pragma once

#include "intake/inbox.hpp"

namespace etl {

// Hands the master the *.msg files that scripts write in DATA/message. A file goes only once its event is stored, and
// the master knows one that it is given twice.
class MessageFolder {
 public:
  MessageFolder(Daemon& daemon, MasterClient& master, Timer& timer);

  void pass(bool rescan);

 private:
  bool is_ready(const std::string& name, const ReceiveFolder::Entry& entry);
  Json read(const std::string& name, const FileState& state) const;
  void remove(const std::string& name, const FileState& state, bool keep);

  Millis settle_;
  ReceiveFolder folder_;
  MasterClient& master_;
  Timer& timer_;
  std::map<std::string, FileState> stuck_;  // told, but they cannot be removed
};

}  // namespace etl
