#include "home/home.hpp"

#include <cstdlib>

#include "base/error.hpp"

namespace etl {

std::string_view area_name(Area area) {
  constexpr std::array<std::string_view, kAreas.size()> kNames{"receive",        "queue",       "process",
                                                               "complete",       "fail/bypass", "fail/corrupt",
                                                               "fail/duplicate", "fail/error",  "fail/unknown"};
  return kNames.at(static_cast<std::size_t>(area));
}

Home::Home(const fs::path& root) : root_(fs::weakly_canonical(fs::absolute(root))) {
  if (!root_.has_filename()) root_ = root_.parent_path();
}

Home Home::locate(const std::string& option) {
  if (!option.empty()) return Home(option);
  const char* variable = std::getenv("AUTO_HOME");
  if (variable == nullptr || *variable == '\0') throw UsageError("no home is given: set AUTO_HOME or pass --home");
  return Home(variable);
}

Home Home::open(const std::string& option) {
  Home home = locate(option);
  if (!fs::is_directory(home.root() / "var")) {
    fail("{} is not an etlauto home; make it one with: etlctl init", home.root().native());
  }
  return home;
}

void Home::create_folders() const {
  for (const Area each : kAreas) make_folders_durably(area(each));
  for (const fs::path& folder :
       {app(), log(), lock(), tmp(), plugins(), attempts(), root_ / "bin", root_ / "etc", root_ / "DATA/message"}) {
    make_folders_durably(folder);
  }
}

}  // namespace etl
