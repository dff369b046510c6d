#include "home/settings_file.hpp"

#include <gtest/gtest.h>

#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

TEST(SettingsFile, KeepsItsOrderItsModeAndTheLinkToIt) {
  const TempFolder folder;
  const Home home = Home::locate(folder.path());
  const fs::path real = folder.path() / "kept.json";
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  write_file(real, R"({"z": 1, "a": 2})");
  fs::permissions(real, mode);
  fs::create_directories(home.settings_file().parent_path());
  fs::create_symlink(real, home.settings_file());

  auto settings = editable_settings(home).value_or(nullptr);
  settings["m"] = 3;
  save_settings(home, settings);
  EXPECT_EQ(read_file(real), "{\n  \"z\": 1,\n  \"a\": 2,\n  \"m\": 3\n}\n");
  EXPECT_EQ(fs::status(real).permissions(), mode);
  EXPECT_TRUE(fs::is_symlink(home.settings_file()));

  write_file(real, "{} // ours\n");
  EXPECT_FALSE(editable_settings(home).has_value());
}

}  // namespace
}  // namespace etl::test
