#include "spool/move.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

class Moves : public testing::Test {
 protected:
  Moves() { home.create_folders(); }

  Delivery receive(std::int64_t id, const std::string& content) {
    const auto put = [&](const std::string& name) {
      const FileState state = FileState::of(folder.write("DATA/receive/" + name, content)).value();
      return DeliveredFile{.name = name, .bytes = state.bytes, .modified = state.modified};
    };
    return {.id = id,
            .system = "T",
            .listing = fmt::format("T_J{}_20240601.dir", id),
            .control = put("dir.S20240601"),
            .files = {put("data")}};
  }

  // Through its stored form, as after a restart.
  std::vector<Move> move(const std::vector<std::pair<Delivery*, Area>>& wanted) {
    MovePlanner planner(home, Date::parse("2024-06-02"));
    std::vector<Move> moves;
    moves.reserve(wanted.size());
    for (const auto& [delivery, area] : wanted)
      moves.push_back(Move::parse(delivery->id, planner.plan(*delivery, area).serialise()));
    make_moves(home, moves);
    return moves;
  }

  std::string content(const fs::path& path) const { return read_file(home.root() / path); }

  TempFolder folder;
  Home home{folder.path()};
};

TEST_F(Moves, OnAClashTheDeliveryGetsASubfolder) {
  Delivery first = receive(1, "one");
  move({{&first, Area::Complete}});
  Delivery second = receive(2, "two");
  move({{&second, Area::Complete}});
  EXPECT_EQ(content("DATA/complete/T/20240602/data"), "one");
  EXPECT_EQ(content("DATA/complete/T/20240602/2.1/data"), "two");
}

TEST_F(Moves, InQueueTheDataSitsInAFolderBesideItsListing) {
  Delivery delivery = receive(1, "one");
  move({{&delivery, Area::Queue}});
  EXPECT_EQ(content("DATA/queue/T_J1_20240601.dir"), "data 3\n");
  EXPECT_EQ(content("DATA/queue/T_J1_20240601/data"), "one");
  move({{&delivery, Area::Process}});
  EXPECT_TRUE(fs::is_empty(home.area(Area::Queue)));
}

TEST_F(Moves, RepeatingThemTakesNoOtherFileOfTheSameName) {
  Delivery first = receive(1, "one");
  move({{&first, Area::Process}});
  Delivery second = receive(2, "two");
  std::vector<Move> moves = move({{&first, Area::Complete}, {&second, Area::Process}});
  receive(3, "new");
  make_moves(home, moves);
  EXPECT_EQ(moves[0].problem + moves[1].problem, "");
  EXPECT_EQ(content("DATA/complete/T/20240602/data"), "one");
  EXPECT_EQ(content("DATA/process/data"), "two");
  EXPECT_EQ(content("DATA/receive/data"), "new");
}

TEST_F(Moves, AFileThatAppearsInTheWayIsNotReplaced) {
  Delivery delivery = receive(1, "one");
  std::vector<Move> moves{MovePlanner(home, {}).plan(delivery, Area::Process)};
  folder.write("DATA/process/data", "intruder");
  make_moves(home, moves);
  EXPECT_THAT(moves[0].problem, testing::HasSubstr("File exists"));
  EXPECT_EQ(content("DATA/process/data"), "intruder");
  EXPECT_EQ(content("DATA/receive/data"), "one");
}

}  // namespace
}  // namespace etl::test
