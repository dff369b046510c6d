// Times the import of 20,010 jobs, by default with 30 days of history.

#include <unistd.h>

#include "base/text.hpp"
#include "legacy/rig/sample_site.hpp"
#include "support/timing.hpp"

namespace etl::test {
namespace {

constexpr int kSystems = 1334;

void time_import(const std::string& kind, int days) {
  const Date last = today_at_noon() - 1;
  OldRepository repository(kind);
  LiveSite site(noon_settings());
  {
    SampleSite old(kSystems, last - days, last);
    for (Date date = last - days; date <= last; ++date) {
      old.begin_night(date);
      date < last ? old.model.run_to_rest() : void(old.model.receiver_pass());
    }
    old.write_repository(repository);
    old.write_folders(site.home());
    old.write_scripts(site.home());
  }
  ::sync();

  const Millis began = steady_clock();
  const std::string report = site.ctl(repository.import_into(site));
  const Millis took = steady_clock() - began;
  fmt::print("{}\n{}: {}\n", report.substr(0, report.find('\n')), kind, format_duration(took));
}

}  // namespace
}  // namespace etl::test

int main(int argc, char** argv) {
  return etl::bench::run_main(argc, argv, "import_bench sqlite|postgresql [DAYS]", [](const etl::bench::Words& words) {
    etl::test::time_import(words.at(0), words.size() > 1 ? std::stoi(words[1]) : 30);
  });
}
