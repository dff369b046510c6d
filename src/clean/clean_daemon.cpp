#include <algorithm>

#include "base/json.hpp"
#include "clean/cleaner.hpp"
#include "daemon/daemon.hpp"
#include "daemon/log.hpp"
#include "ipc/master_client.hpp"
#include "model/zone.hpp"

namespace etl {
namespace {

// Cleans once at start, and once after each midnight.
class CleanDaemon {
 public:
  explicit CleanDaemon(const Home& home)
      : daemon_("etlclean", home),
        zone_(Zone::named(daemon_.settings().timezone)),
        timer_(daemon_.loop(), [this] { wake(); }) {}

  int serve() {
    timer_.ring_within(0);
    const int code = daemon_.serve();
    stopping_ = true;
    return code;
  }

 private:
  void wake() {
    const Date today = zone_.day_of(wall_clock());
    if (cleaned_on_ == today) return timer_.ring_within(std::min(zone_.at(today + 1) - wall_clock() + kSecond, kHour));
    // A master run for one request would stand in the way of the real one as it starts.
    if (!MasterClient(daemon_.home()).connect()) return timer_.ring_within(kSecond / 10);
    daemon_.loop().in_background([this, today] { clean(today); },
                                 [this, today] { timer_.ring_within(cleaned_on_ == today ? 0 : kMinute); });
  }

  void clean(Date today) {
    try {
      const Json report = clean_home(daemon_.home(), wall_clock(), false, stopping_);
      for (const std::string& line : report_lines(report, false)) log_info("{}", line);
      for (const std::string problem : report["problems"]) log_warning("not cleaned: {}", problem);
      cleaned_on_ = today;
    } catch (const std::exception& error) {
      log_warning("cleaning is tried again in a minute: {}", error.what());
    }
  }

  // These outlive the daemon's loop, which waits for a pass under way.
  std::atomic<bool> stopping_ = false;
  std::optional<Date> cleaned_on_;
  Daemon daemon_;
  Zone zone_;
  Timer timer_;
};

int run(const Invocation& invocation) {
  return invocation.arguments.empty() ? CleanDaemon(invocation.home()).serve() : clean_once(invocation);
}

}  // namespace

int run_cleaner(int argc, char** argv) {
  return daemon_main({"etlclean",
                      "Removes old files, logs and history, at start and after each midnight.",
                      {{"once", ArgumentKind::Flag, "Clean now and exit"},
                       {"dry_run", ArgumentKind::Flag, "Show what would be removed, and exit"}}},
                     run, argc, argv);
}

}  // namespace etl
