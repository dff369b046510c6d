#include "soak/suite/senders.hpp"

#include <array>
#include <random>

namespace etl::test {
namespace {

constexpr std::array<std::string_view, 4> kFeeds{"CALLS", "PAYMENTS", "CUSTOMERS", "ACCOUNTS"};
constexpr std::array kMishaps{"wrong values", "late",       "unloadable",     "wrong values", "corrupt",
                              "late",         "sent twice", "unknown source", "unloadable"};
constexpr int kCustomers = 30;

// A wrong file has the right keys, with values that are off by `error`.
std::string rows_of(std::string_view feed, int night, unsigned seed, int error) {
  std::mt19937 random(seed);
  const auto cents = [&] { return random() % 10'000 + error; };
  std::string rows;
  if (feed == "CUSTOMERS") {
    // Each changes plan every few weeks, and is away now and then.
    for (int id = 0; id < kCustomers; ++id) {
      if ((night / 9 + id) % 17 != 0) rows += fmt::format("{}|{}\n", id, ((night + 7 * id) / 20 + error * id) % 4);
    }
  } else if (feed == "ACCOUNTS") {
    for (int id = night % 6; id < 60 + night; id += 6) rows += fmt::format("{}|{}\n", id, cents());
  } else {
    for (int id = 0; id < (feed == "CALLS" ? 500 : kPaymentsInFile); ++id) {
      const auto customer = random() % kCustomers;
      rows += fmt::format("{}|{}|{}\n", 1000 * night + id, customer, cents());
    }
  }
  return feed == "PAYMENTS" && night % 3 == 0 ? rows + "a reject|that is|allowed\n" : rows;
}

}  // namespace

Senders::Senders(const SoakSize& size, bool disturbed) : size_(size) {
  std::mt19937 random(size.seed);
  const std::size_t sources = size.areas() * kFeeds.size();
  std::size_t dealt = 0;
  for (int night = 0; night < size.dates; ++night) {
    // A job's first date is where it begins, so that one comes in good order.
    std::vector<std::string_view> mishap(sources);
    for (int count = 0; disturbed && night > 0 && count <= size.areas() / 2; ++count)
      mishap[random() % sources] = kMishaps.at(dealt++ % kMishaps.size());
    for (std::size_t source = 0; source < sources; ++source) {
      const int delay = static_cast<int>(random() % (size.longest_delay() + 1));
      plan(night, static_cast<int>(source), mishap[source], std::min(delay, size.dates - 1 - night));
    }
  }
}

void Senders::plan(int night, int source, std::string_view mishap, int delay) {
  const std::string_view feed = kFeeds.at(source % kFeeds.size());
  const auto rows = [&](int error) { return rows_of(feed, night, 1000 * night + source, error); };
  const Parcel right{fmt::format("{}{}", feed, source / kFeeds.size()), size_.date(night), rows(0), false,
                     mishap == "sent twice"};
  Parcel first = right;
  if (mishap == "wrong values") {
    first.content = rows(1);
    // A history can only have its latest date redone, and the reader of an older upsert would see later keys.
    if (feed == "CUSTOMERS" || feed == "ACCOUNTS") delay = 0;
  } else if (mishap == "unloadable") {
    first.content += "x|y\nz|z\n";
  } else if (mishap == "corrupt") {
    first.content += "\n";
    first.misstated = true;
  } else if (mishap == "unknown source") {
    first.source += "X";
  }
  if (mishap != "late") parcels_.emplace(std::pair(night, Round::Midnight), first);
  if (mishap.empty()) return;
  parcels_.emplace(std::pair(night + delay, Round::Morning), right);
  ++mishaps_[std::string(mishap)];
}

void Senders::send(const LiveSite& site, int night, Round round) const {
  for (auto [each, end] = parcels_.equal_range({night, round}); each != end; ++each) {
    const Parcel& parcel = each->second;
    site.drop(parcel.name(), parcel.content);
    site.drop(fmt::format("dir.{}.{}", parcel.source, parcel.date.compact()),
              fmt::format("{} {}\n", parcel.name(), parcel.content.size() - (parcel.misstated ? 1 : 0)));
  }
}

std::vector<SentFile> Senders::sent(int first_night, int last_night) const {
  std::vector<SentFile> files;
  for (const auto& [when, parcel] : parcels_) {
    if (when.first >= first_night && when.first <= last_night && !parcel.twice)
      files.push_back({parcel.name(), parcel.content});
  }
  return files;
}

}  // namespace etl::test
