// import_bench [sqlite|postgresql [DAYS]] times the import of 20,010 jobs with that many days of history (30).

#include <unistd.h>

#include "base/text.hpp"
#include "legacy/rig/sample_site.hpp"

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

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  etl::test::time_import(argc > 1 ? arguments[1] : "postgresql",
                         argc > 2 ? static_cast<int>(etl::parse_integer(arguments[2]).value()) : 30);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
