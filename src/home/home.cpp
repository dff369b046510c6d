#include "home/home.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

// A link, so that the store's paths, commands run without the variable, and scripts that spell out DATA all hold.
void link_area(const fs::path& usual, const fs::path& wanted, const std::string& variable) {
  make_folders_durably(wanted);
  std::error_code error;
  if (fs::equivalent(usual, wanted, error)) return;
  make_folders_durably(usual.parent_path());
  const bool inside = fs::canonical(wanted).native().starts_with(fs::weakly_canonical(usual).native() + "/");
  if (inside)
    fail("{} names {}, which lies inside {}; choose a folder beside it", variable, wanted.native(), usual.native());
  // These fail harmlessly on a folder that holds something, or if another daemon has just made the link.
  ::rmdir(usual.c_str());
  fs::create_directory_symlink(wanted, usual, error);
  if (!fs::equivalent(usual, wanted, error)) {
    fail("{} names {}, but {} is in use; move what it holds there and remove it, or unset the variable", variable,
         wanted.native(), usual.native());
  }
  sync_path(usual.parent_path());
}

}  // namespace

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

std::string Home::variable(const char* name) const {
  const char* value = std::getenv(name);
  const char* meant = std::getenv("AUTO_HOME");
  if (value == nullptr || (meant != nullptr && *meant != '\0' && Home(meant).root() != root_)) return {};
  return std::string(trim(value));
}

std::optional<int> Home::number_variable(const char* name, int least, int most) const {
  const std::string text = variable(name);
  if (text.empty()) return std::nullopt;
  const auto number = parse_integer(text);
  if (!number || *number < least || *number > most)
    fail("the variable {} must be a number from {} to {}, not \"{}\"", name, least, most, escape_bytes(text));
  return static_cast<int>(*number);
}

void Home::create_folders() const {
  for (const Area each : kAreas) {
    const std::string name = "AUTO_DATA_" + to_upper(area(each).filename().native());
    const std::string elsewhere = variable(name.c_str());
    elsewhere.empty() ? make_folders_durably(area(each)) : link_area(area(each), root_ / elsewhere, name);
  }
  for (const fs::path& folder :
       {app(), log(), lock(), tmp(), plugins(), attempts(), root_ / "bin", root_ / "etc", root_ / "DATA/message"}) {
    make_folders_durably(folder);
  }
}

}  // namespace etl
