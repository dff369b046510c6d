#pragma once

#include <map>
#include <string>
#include <vector>

#include "crash/suite/audit.hpp"
#include "rig/live_site.hpp"
#include "soak/suite/size.hpp"

namespace etl::test {

inline constexpr int kPaymentsInFile = 50;

// Files come just after midnight, or in the morning, when they are late.
enum class Round { Midnight, Morning };

// The source systems. Whatever goes wrong on the way, each has sent the right file for every date by the last night.
class Senders {
 public:
  Senders(const SoakSize& size, bool disturbed);

  void send(const LiveSite& site, int night, Round round) const;
  // The data files sent on these nights, but for those that were ever sent twice.
  std::vector<SentFile> sent(int first_night, int last_night) const;
  // How often each thing goes wrong.
  const std::map<std::string, int>& mishaps() const { return mishaps_; }

 private:
  struct Parcel {
    std::string source;
    Date date;
    std::string content;
    bool misstated = false;  // its control file gives another size
    bool twice = false;

    std::string name() const { return source + "_" + date.compact() + ".dat"; }
  };

  void plan(int night, int source, std::string_view mishap, int delay);

  SoakSize size_;
  std::multimap<std::pair<int, Round>, Parcel> parcels_;
  std::map<std::string, int> mishaps_;
};

}  // namespace etl::test
