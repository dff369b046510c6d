// The check of the direction of dependencies, which the build runs on the real tree.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/process.hpp"
#include "source_dir.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

Finished check_layers(const char* file, const char* content) {
  const TempFolder tree;
  tree.write(file, content);
  return run_program({.argv = {"cmake", "-Droot=" + tree.path().native(), "-P", ETL_SOURCE_DIR "/cmake/Layers.cmake"}});
}

TEST(Layers, RefuseEveryWrongDirection) {
  const std::vector<std::array<const char*, 3>> cases{
      {"src/base/a.cpp", "#include \"home/home.hpp\"", "may not use home/"},
      {"src/model/a.hpp", "#include <store/schema.hpp>", "may not use store/"},
      {"src/model/a.hpp", "#include \"../store/schema.hpp\"", "may not use ../"},
      {"src/model/deep/a.cpp", "#include \"store/schema.hpp\"", "may not use store/"},
      {"src/master/a.cpp", "#include \"rows/batch.hpp\"", "may not use rows/"},
      {"src/flow/a.cpp", "#include \"model/job.hpp\"", "may not use model/"},
      {"src/stray/a.cpp", "", "no place"},
      {"plugins/load/a.cpp", "#include \"store/schema.hpp\"", "may not use store/"},
      {"plugins/load/a.cpp", "#include \"../check/tests.hpp\"", "may not use ../"},
      {"daemons/a.cpp", "#include \"base/text.hpp\"\n#include \"cli/table.hpp\"\n#include \"host/ledger.hpp\"",
       "may not use host/"},
      {"include/etlauto/a.h", "#include \"base/text.hpp\"", "may not use base/"}};
  for (const auto& [file, content, complaint] : cases) {
    const Finished checked = check_layers(file, content);
    EXPECT_NE(checked.exit_code, 0) << file << ": " << content;
    EXPECT_THAT(checked.err, testing::HasSubstr(complaint));
  }
}

TEST(Layers, AllowTheRightOnes) {
  for (const char* file : {"src/loading/a.cpp", "src/derive/a.cpp", "plugins/load/a.cpp", "daemons/a.cpp"}) {
    const Finished checked = check_layers(
        file, "#include <fmt/format.h>\n#include \"base/text.hpp\"\n#include \"host/ledger.hpp\"\n#include \"a.hpp\"");
    EXPECT_EQ(checked.exit_code, 0) << checked.err;
  }
}

}  // namespace
}  // namespace etl::test
