#include "intake/receive_folder.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "support/temp_folder.hpp"

namespace etl {
namespace {

bool seems_open(ReceiveFolder& folder, const std::string& name) {
  folder.refresh(false);
  return folder.find(name)->open_for_writing;
}

TEST(ReceiveFolder, AReaderDoesNotHideTheWriterOfAFileThatIsStillEmpty) {
  const test::TempFolder receive;
  ReceiveFolder folder(receive.path());
  {
    const Fd writer = open_file(receive.path() / "dir.S20240603", O_WRONLY | O_CREAT);
    EXPECT_TRUE(seems_open(folder, "dir.S20240603"));
    read_file(receive.path() / "dir.S20240603");
    EXPECT_TRUE(seems_open(folder, "dir.S20240603"));
  }
  EXPECT_FALSE(seems_open(folder, "dir.S20240603"));
}

TEST(ReceiveFolder, AFileMadeByALinkHasNoWriter) {
  const test::TempFolder scratch;
  const fs::path receive = scratch.path() / "receive";
  fs::create_directory(receive);
  ReceiveFolder folder(receive);
  for (const auto& [name, content] : {std::pair{"empty", ""}, {"full", "a\n"}}) {
    fs::create_hard_link(scratch.write(name, content), receive / name);
    EXPECT_FALSE(seems_open(folder, name));
    read_file(receive / name);
    EXPECT_FALSE(seems_open(folder, name));
  }
}

}  // namespace
}  // namespace etl
