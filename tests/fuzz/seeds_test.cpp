#include <gtest/gtest.h>

#include "base/files.hpp"
#include "fuzz/target.hpp"
#include "source_dir.hpp"

namespace etl::fuzz {
namespace {

fs::path seed_root() { return fs::path(ETL_SOURCE_DIR) / "tests/fuzz/seeds"; }

// A seed that is refused at the door would leave the fuzzer with nothing to build on.
TEST(FuzzSeeds, EachKeepsThePropertiesAndIsRefusedOnlyIfNamedBad) {
  for (const auto& [name, target] : targets()) {
    std::map<bool, int> counts;
    for (const fs::directory_entry& seed : fs::directory_iterator(seed_root() / name)) {
      SCOPED_TRACE(seed.path().native());
      const bool good = !seed.path().filename().native().starts_with("bad_");
      EXPECT_NO_THROW(EXPECT_EQ(accepts(target, read_file(seed.path())), good));
      ++counts[good];
    }
    EXPECT_EQ(counts.size(), 2U) << name << " needs both good and bad seeds";
  }
}

TEST(FuzzSeeds, EachFolderHasItsTargetAndDictionary) {
  for (const fs::directory_entry& entry : fs::directory_iterator(seed_root())) {
    EXPECT_TRUE(targets().contains(entry.path().stem())) << entry.path();
    EXPECT_TRUE(fs::exists(fs::path(entry.path()).replace_extension(".dict"))) << entry.path();
  }
}

}  // namespace
}  // namespace etl::fuzz
