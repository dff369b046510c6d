#pragma once

#include "base/json.hpp"
#include "daemon/daemon.hpp"
#include "intake/arrival.hpp"
#include "ipc/master_client.hpp"
#include "model/zone.hpp"

namespace etl {

// Rings the timer when something happens in the folder.
void ring_on_news(EventLoop& loop, ReceiveFolder& folder, Timer& timer);

// A folder that senders deliver into, and the deliveries in it. The timer starts the next pass.
class Inbox {
 public:
  struct Whole {
    Arrival* arrival = nullptr;
    Arrival::Checked checked;
  };

  Inbox(Daemon& daemon, const fs::path& folder, MasterClient& master, Timer& timer);

  const fs::path& path() const { return folder_.path(); }
  bool defines(const std::string& source) const { return sources_.contains(source); }

  // Begins a pass.
  void refresh(bool rescan);
  // Oldest first, gives `take` each delivery that is whole or beyond hope, unless an older one of its source waits.
  void for_each_whole(const std::function<void(Whole)>& take);
  void note_waiting(const Arrival& arrival, const Arrival::Wait& wait);
  // Of this pass: those that wait, and the files that no control file has claimed in time.
  const Json& waiting() const { return waiting_; }
  std::vector<std::string> strays() const;

 private:
  void find_controls();

  Zone zone_;
  ReceiveFolder folder_;
  MasterClient& master_;
  Timer& timer_;
  Arrival::Surroundings around_;
  std::map<std::string, Arrival> arrivals_;

  // Of the current pass.
  std::vector<Arrival*> controls_;
  Json sources_;
  Json waiting_;
  std::map<std::string, std::string> first_waiting_;  // by source
};

}  // namespace etl
