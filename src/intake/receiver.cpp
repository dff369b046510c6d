#include "intake/receiver.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/daemon.hpp"
#include "intake/arrival.hpp"
#include "ipc/master_client.hpp"
#include "model/zone.hpp"
#include "spool/move.hpp"

namespace etl {
namespace {

constexpr Millis kRescanInterval = 2 * kSecond;
// For what only the master can change: it is down, or an attempt must end first.
constexpr Millis kAskAgainAfter = 100;
constexpr Millis kGrowthInterval = 100;
constexpr std::size_t kDeliveriesPerRequest = 256;

// Looks at all that lies in `receive`, and offers the master each delivery that is whole, or beyond hope.
class Receiver {
 public:
  explicit Receiver(Daemon& daemon)
      : zone_(Zone::named(daemon.settings().timezone)),
        folder_(daemon.home().area(Area::Receive)),
        master_(daemon.home()),
        timer_(daemon.loop(), [this] { pass(); }),
        around_{folder_, daemon.settings(), daemon.loop(), [this] { timer_.ring_within(0); }} {
    check_one_file_system(daemon.home());
    daemon.loop().on_readable(folder_.notifications(), [this] {
      const ReceiveFolder::News news = folder_.read_notifications();
      if (news != ReceiveFolder::News::None)
        timer_.ring_within(news == ReceiveFolder::News::Change ? 0 : kGrowthInterval);
    });
    timer_.ring_within(0);
  }

 private:
  struct Offer {
    Arrival* arrival = nullptr;
    Arrival::Checked checked;
  };

  void pass() {
    const bool rescan = steady_clock() >= next_rescan_;
    if (rescan) next_rescan_ = steady_clock() + kRescanInterval;
    timer_.ring_within(next_rescan_ - steady_clock() + 1);
    folder_.refresh(rescan);
    find_arrivals();
    if (folder_.entries().empty() && !has_reported_) return;
    try {
      waiting_ = Json::array();
      const std::vector<Arrival*> arrivals = controls_oldest_first();
      offer_all(arrivals);
      report(arrivals);
    } catch (const MasterUnavailable&) {
      timer_.ring_within(kAskAgainAfter);
    }
  }

  void find_arrivals() {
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

  std::vector<Arrival*> controls_oldest_first() {
    std::set<std::string> names;
    for (const auto& entry : arrivals_) names.insert(entry.second.name().source);
    sources_ = names.empty() ? Json::object() : master_.call("intake.sources", {{"sources", names}});
    around_.claims.clear();
    std::vector<Arrival*> controls;
    // The long forms first: a file that one of them lists is data, even if its name has the short form.
    for (const bool short_form : {false, true}) {
      for (auto& [name, arrival] : arrivals_) {
        if (arrival.name().short_form != short_form) continue;
        if (short_form && (!sources_.contains(arrival.name().source) || around_.claims.contains(name))) continue;
        controls.push_back(&arrival);
        for (const ControlLine& line : arrival.content(folder_).lines) ++around_.claims[line.name];
      }
    }
    std::ranges::stable_sort(controls, {},
                             [](const Arrival* arrival) -> const std::string& { return arrival->name().digits; });
    return controls;
  }

  void offer_all(const std::vector<Arrival*>& arrivals) {
    first_waiting_.clear();
    std::vector<Offer> offers;
    for (Arrival* arrival : arrivals) {
      const std::string& source = arrival->name().source;
      const bool defined = sources_.contains(source);
      if (const auto older = first_waiting_.find(source); defined && older != first_waiting_.end()) {
        note_waiting(*arrival, {"an older delivery of its source goes first: " + older->second});
        continue;
      }
      Arrival::Checked checked =
          arrival->check(around_, defined ? std::optional<bool>(sources_[source]) : std::nullopt);
      if (checked.wait) {
        note_waiting(*arrival, *checked.wait);
        continue;
      }
      offers.push_back({arrival, std::move(checked)});
      if (offers.size() == kDeliveriesPerRequest) send(std::exchange(offers, {}));
    }
    if (!offers.empty()) send(offers);
  }

  // The sender may not have synced its files, and from here on we answer for them.
  void make_durable(const std::vector<Offer>& offers) const {
    std::set<fs::path> paths{folder_.path()};
    const auto add = [&](const DeliveredFile& file) {
      if (!file.hash.empty()) paths.insert(folder_.path() / file.name);
    };
    for (const Offer& offer : offers) {
      std::ranges::for_each(offer.checked.files, add);
      add(offer.checked.control);
    }
    sync_all(paths);
  }

  void send(const std::vector<Offer>& offers) {
    make_durable(offers);
    Json deliveries = Json::array();
    for (const Offer& offer : offers) {
      const ControlName& name = offer.arrival->name();
      Json& delivery = deliveries.emplace_back(Json::object());
      delivery["source"] = name.source;
      delivery["date"] = name.digits;
      delivery["control"] = offer.checked.control;
      delivery["files"] = offer.checked.files;
      delivery["defect"] = offer.checked.defect;
      // The checks of an unknown source were not the full ones, and it may have been defined since.
      delivery["defined"] = sources_.contains(name.source);
    }
    const Json answers = master_.call("intake.admit", {{"deliveries", std::move(deliveries)}});
    for (std::size_t i = 0; i < offers.size(); ++i) {
      const std::string reason = answers.at(i);
      if (!reason.empty())
        note_waiting(*offers[i].arrival,
                     {reason, reason.starts_with("it is a correction"), steady_clock() + kAskAgainAfter});
    }
  }

  void note_waiting(const Arrival& arrival, const Arrival::Wait& wait) {
    Json& entry = waiting_.emplace_back(Json::object());
    entry["control"] = escape_bytes(arrival.file_name());
    entry["source"] = arrival.name().source;
    entry["date"] = arrival.name().digits;
    entry["reason"] = wait.reason;
    entry["notable"] = wait.notable;
    first_waiting_.emplace(arrival.name().source, entry["control"]);
    if (wait.until) timer_.ring_within(*wait.until - steady_clock() + 1);
  }

  // Sent whole at every pass, so a master that has restarted knows it again within a rescan.
  void report(const std::vector<Arrival*>& arrivals) {
    std::set<std::string_view> controls;
    for (const Arrival* arrival : arrivals) controls.insert(arrival->file_name());
    Json strays = Json::array();
    for (const auto& [name, entry] : folder_.entries()) {
      const bool overdue = steady_clock() - entry.changed >= around_.settings.grace;
      if (overdue && !controls.contains(name) && !around_.claims.contains(name)) strays.push_back(escape_bytes(name));
    }
    const bool has_news = !waiting_.empty() || !strays.empty();
    if (has_news || has_reported_)
      master_.call("intake.report", {{"waiting", std::move(waiting_)}, {"strays", std::move(strays)}});
    has_reported_ = has_news;
  }

  Zone zone_;
  ReceiveFolder folder_;
  MasterClient master_;
  Timer timer_;
  Arrival::Surroundings around_;
  std::map<std::string, Arrival> arrivals_;
  Millis next_rescan_ = 0;
  bool has_reported_ = true;

  // Of the current pass.
  Json sources_;
  Json waiting_;
  std::map<std::string, std::string> first_waiting_;  // by source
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
