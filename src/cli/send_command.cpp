#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/moves.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "ipc/instance_lock.hpp"
#include "model/job_reader.hpp"
#include "spool/delivery.hpp"

namespace etl {
namespace {

// Files are made under hidden names and renamed, so the receiver never sees half of one.
class Shipment {
 public:
  explicit Shipment(Home home) : home_(std::move(home)), receive_(home_.area(Area::Receive)) {}
  Shipment(const Shipment&) = delete;
  Shipment& operator=(const Shipment&) = delete;

  ~Shipment() {
    for (const auto& entry : drafts_) ::unlink(entry.first.c_str());
  }

  void add_data(const fs::path& file) {
    const std::string name = file.filename();
    if (!fs::is_regular_file(file)) fail("{} is not a file", file.native());
    if (split_words(name) != std::vector<std::string_view>{name} || name.find('\\') != std::string::npos) {
      fail("a control file cannot list \"{}\"; rename it without spaces and backslashes", name);
    }
    if (!names_.insert(name).second) fail("two of the files are called {}", name);
    std::error_code absent;
    fs::path placed = receive_ / name;
    if (!fs::equivalent(file, placed, absent)) fs::copy_file(file, placed = draft_of(name));
    lines_ += fmt::format("{} {}\n", name, fs::file_size(placed));
  }

  void deliver(const std::string& control_name) {
    write_file(draft_of(control_name), lines_);
    for (const auto& [draft, name] : drafts_) {
      // The daemons may be another user of the folder's group.
      fs::permissions(draft, fs::perms::group_read, fs::perm_options::add);
      sync_path(draft);
      await_free_name(name);
    }
    for (const auto& [draft, name] : drafts_) {
      if (name == control_name) sync_path(receive_);
      move_without_replacing(draft, receive_ / name);
    }
    sync_path(receive_);
  }

 private:
  fs::path draft_of(const std::string& name) {
    return drafts_.emplace_back(receive_ / fmt::format(".send-{}-{}.part", ::getpid(), drafts_.size()), name).first;
  }

  // The delivery before this one may use the same names, and is usually taken in a moment.
  void await_free_name(const std::string& name) const {
    constexpr Millis kPatience = 30 * kSecond;
    for (const Millis began = steady_clock(); FileState::of(receive_ / name);) {
      // A sender may not be allowed to see whether the daemons run.
      const bool hopeful = InstanceLock::is_held(home_, "etlrecv") || InstanceLock::is_held(home_, "up") ||
                           ::access(home_.lock().c_str(), X_OK) != 0;
      if (!hopeful || steady_clock() - began > kPatience) {
        fail("{} already holds a file called {}, which has not been taken in; nothing was sent", receive_.native(),
             name);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  Home home_;
  fs::path receive_;
  std::set<std::string> names_;
  std::vector<std::pair<fs::path, std::string>> drafts_;
  std::string lines_;
};

}  // namespace

int send_files(const Invocation& invocation) {
  const Json& arguments = invocation.arguments;
  const std::string control = "dir." + read_name(arguments["source"].get<std::string>(), "the source") +
                              arguments["date"].get<Date>().compact();
  const auto files = arguments.value("files", std::vector<std::string>{});
  Shipment shipment(invocation.home());
  for (const std::string& file : files) shipment.add_data(file);
  shipment.deliver(control);
  fmt::print("{}\n", invocation.json ? dump_json({{"control", control}, {"files", files.size()}})
                                     : fmt::format("sent {} with {}", control,
                                                   counted(static_cast<std::int64_t>(files.size()), "file")));
  return 0;
}

}  // namespace etl
