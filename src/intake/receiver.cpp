#include "intake/receiver.hpp"

#include <algorithm>

#include "intake/message_folder.hpp"
#include "intake/precheck.hpp"
#include "ipc/nudge.hpp"
#include "spool/move.hpp"

namespace etl {
namespace {

constexpr Millis kRescanInterval = 2 * kSecond;
// For what only the master can change: it is down, or is moving the files.
constexpr Millis kAskAgainAfter = 100;
constexpr std::size_t kDeliveriesPerRequest = 256;

// Looks at all that lies in `receive`, and offers the master each delivery that is whole, or beyond hope.
class Receiver {
 public:
  explicit Receiver(Daemon& daemon)
      : master_(daemon.home()),
        timer_(daemon.loop(), [this] { pass(); }),
        inbox_(daemon, daemon.home().area(Area::Receive), master_, timer_),
        messages_(daemon, master_, timer_),
        precheck_(Precheck::if_wanted(daemon, master_, timer_)) {
    check_one_file_system(daemon.home());
    // A retry may follow soon, and the correction should come before it.
    daemon.loop().on_signal(kNudgeSignal, [this] {
      corrections_.clear();
      timer_.ring_within(0);
    });
    timer_.ring_within(0);
  }

 private:
  using Run = std::pair<std::string, std::string>;  // the source, and the digits of the date
  struct Correction {
    Run run;
    std::string content;
    std::string reason;
  };

  void pass() {
    const bool rescan = steady_clock() >= next_rescan_;
    if (rescan) next_rescan_ = steady_clock() + kRescanInterval;
    timer_.ring_within(next_rescan_ - steady_clock() + 1);
    try {
      if (precheck_) precheck_->pass(rescan);
      inbox_.refresh(rescan);
      if (rescan && !attempts_go_on()) corrections_.clear();
      offer_all();
      report();
      messages_.pass(rescan);
    } catch (const MasterUnavailable&) {
      timer_.ring_within(kAskAgainAfter);
    }
  }

  void offer_all() {
    const std::map<std::string, Correction> earlier = std::exchange(corrections_, {});
    std::vector<Inbox::Whole> offers;
    inbox_.for_each_whole([&](Inbox::Whole whole) {
      const auto known = earlier.find(whole.arrival->file_name());
      if (known != earlier.end() && known->second.content == whole.checked.identity())
        return hold_correction(whole, known->second.reason);
      offers.push_back(std::move(whole));
      if (offers.size() == kDeliveriesPerRequest) send(std::exchange(offers, {}));
    });
    if (!offers.empty()) send(offers);
  }

  // It is not offered again until it changes, or the attempt ends.
  void hold_correction(const Inbox::Whole& whole, const std::string& reason) {
    const Arrival& arrival = *whole.arrival;
    corrections_[arrival.file_name()] = {
        {arrival.name().source, arrival.name().digits}, whole.checked.identity(), reason};
    inbox_.note_waiting(arrival, {reason, true});
  }

  // Those that corrections wait for, in case the master's nudge did not reach us.
  bool attempts_go_on() {
    if (corrections_.empty()) return true;
    std::set<Run> runs;
    for (const auto& entry : corrections_) runs.insert(entry.second.run);
    Json arguments;
    for (const auto& [source, digits] : runs) arguments["runs"].push_back({{"source", source}, {"date", digits}});
    return master_.call("intake.running", arguments) == true;
  }

  void send(const std::vector<Inbox::Whole>& offers) {
    // The sender may not have synced its files, and from here on we answer for them.
    std::set<fs::path> paths;
    Json deliveries = Json::array();
    for (const Inbox::Whole& offer : offers) {
      paths.merge(offer.checked.paths_to_sync(inbox_.path()));
      const ControlName& name = offer.arrival->name();
      Json& delivery = deliveries.emplace_back(Json::object());
      delivery["source"] = name.source;
      delivery["date"] = name.digits;
      delivery["control"] = offer.checked.control;
      delivery["files"] = offer.checked.files;
      delivery["defect"] = offer.checked.defect;
      // The checks of an unknown source were not the full ones, and it may have been defined since.
      delivery["defined"] = inbox_.defines(name.source);
    }
    sync_all(paths);
    const Json answers = master_.call("intake.admit", {{"deliveries", std::move(deliveries)}});
    for (std::size_t i = 0; i < offers.size(); ++i) {
      const Json& answer = answers.at(i);
      const std::string reason = answer.at("reason");
      if (answer.at("correction") == true) {
        hold_correction(offers[i], reason);
      } else if (!reason.empty()) {
        inbox_.note_waiting(*offers[i].arrival, {reason, false, steady_clock() + kAskAgainAfter});
      }
    }
  }

  // Sent whole at every pass, so a master that has restarted knows it again within a rescan.
  void report() {
    Json waiting = inbox_.waiting();
    if (precheck_) precheck_->add_waiting(waiting);
    const std::vector<std::string> strays = inbox_.strays();
    const bool has_news = !waiting.empty() || !strays.empty();
    if (has_news || has_reported_) master_.call("intake.report", {{"waiting", std::move(waiting)}, {"strays", strays}});
    has_reported_ = has_news;
  }

  MasterClient master_;
  Timer timer_;
  Inbox inbox_;
  MessageFolder messages_;
  std::unique_ptr<Precheck> precheck_;
  std::map<std::string, Correction> corrections_;  // that wait for a running attempt, by control file
  Millis next_rescan_ = 0;
  bool has_reported_ = true;
};

int run(const Invocation& invocation) {
  Daemon daemon("etlrecv", invocation.home());
  Receiver receiver(daemon);
  return daemon.serve();
}

}  // namespace

int run_receiver(int argc, char** argv) {
  return daemon_main({"etlrecv", "Watches DATA/receive, checks deliveries and hands them to etlmaster."}, run, argc,
                     argv);
}

}  // namespace etl
