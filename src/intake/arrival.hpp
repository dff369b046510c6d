#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/event_loop.hpp"
#include "home/settings.hpp"
#include "intake/digest.hpp"
#include "intake/receive_folder.hpp"
#include "spool/control_file.hpp"

namespace etl {

// A control file in `receive`, and the checks on it and its data files that need no knowledge of runs.
class Arrival {
 public:
  struct Surroundings {
    const ReceiveFolder& folder;
    const Settings& settings;
    EventLoop* loop = nullptr;  // without one, even a large file is read at once
    std::function<void()> on_progress;
    std::map<std::string, int> claims;  // how many control files list each name
  };
  struct Wait {
    std::string reason;
    bool notable = false;         // worth an event, unlike the usual settling
    std::optional<Millis> until;  // when to look again if nothing happens; on the steady clock
  };
  struct Checked {
    std::optional<Wait> wait;
    std::string defect;
    DeliveredFile control;
    std::vector<DeliveredFile> files;

    // Differs once any of its files has changed.
    std::string identity() const;
    // The folder, and the files in it that could be read.
    std::set<fs::path> paths_to_sync(const fs::path& folder) const;
  };

  Arrival(std::string file_name, ControlName name) : file_name_(std::move(file_name)), name_(std::move(name)) {}

  const std::string& file_name() const { return file_name_; }
  const ControlName& name() const { return name_; }
  // Reads the control file again if it has changed.
  const ControlFile& content(const ReceiveFolder& folder);
  // `counts_lines` is empty for a source that is not defined.
  Checked check(Surroundings& around, std::optional<bool> counts_lines);

 private:
  struct Reading {
    FileState state;
    std::shared_ptr<std::optional<Digest>> digest;  // filled on the loop's thread when it is ready
  };

  std::optional<Wait> wait_for_data(const Surroundings& around, Millis give_up) const;
  const Digest* digest_of(const ControlLine& line, const FileState& state, Surroundings& around);
  bool describe_file(const ControlLine& line, bool counts_lines, Surroundings& around, Checked& checked);

  std::string file_name_;
  ControlName name_;
  std::optional<FileState> read_state_;
  std::string unreadable_;
  ControlFile content_;
  std::map<std::string, Reading> readings_;
};

}  // namespace etl
