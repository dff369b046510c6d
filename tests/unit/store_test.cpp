#include <gmock/gmock.h>

#include <algorithm>

#include "api/commands.hpp"
#include "base/error.hpp"
#include "master/requests.hpp"
#include "store/schema.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Store : public testing::Test {
 protected:
  static std::vector<const char*> with_migration(const char* script) {
    std::vector<const char*> scripts(store_migrations().begin(), store_migrations().end());
    scripts.push_back(script);
    return scripts;
  }

  TempFolder folder;
  fs::path file = folder.path() / "store.db";
};

TEST_F(Store, AMigrationKeepsWhatIsThere) {
  const std::string id = read_home_id(*open_store_for_writing(file));
  const auto store =
      open_store_for_writing(file, with_migration("ALTER TABLE home ADD COLUMN later INTEGER DEFAULT 7"));
  EXPECT_EQ(read_home_id(*store), id);
  EXPECT_EQ(store->number("SELECT later FROM home"), 7);
  EXPECT_EQ(store->number("PRAGMA user_version"), static_cast<std::int64_t>(store_migrations().size()) + 1);
}

TEST_F(Store, AMigrationThatFailsChangesNothing) {
  const std::string id = read_home_id(*open_store_for_writing(file));
  EXPECT_THROW(open_store_for_writing(file, with_migration("DELETE FROM home; SELECT broken")), StoreError);
  EXPECT_EQ(read_home_id(*open_store_for_writing(file)), id);
}

TEST_F(Store, OneFromANewerReleaseIsRefusedUntouched) {
  open_store_for_writing(file, with_migration("CREATE TABLE later (x)"));
  const std::string before = read_file(file);
  EXPECT_THAT([&] { open_store_for_writing(file); }, ThrowsMessage<Error>(HasSubstr("from a newer release")));
  EXPECT_THAT([&] { open_store_for_reading(file); }, ThrowsMessage<Error>(HasSubstr("from a newer release")));
  EXPECT_EQ(read_file(file), before);
}

TEST_F(Store, AnotherProgramsDatabaseIsRefused) {
  Database(file, Database::Access::Write).execute("CREATE TABLE mine (x)");
  EXPECT_THAT([&] { open_store_for_writing(file); }, ThrowsMessage<Error>(HasSubstr("is not an etlauto store")));
}

TEST(CommandTable, EachCommandHasAHandlerWhereItRuns) {
  for (const OperatorCommand& command : operator_commands()) {
    const bool in_master = request_handlers().contains(command.spec.name);
    EXPECT_TRUE(command.run != nullptr || in_master) << command.spec.name;
    EXPECT_FALSE(command.place == Place::Store && in_master) << command.spec.name;
  }
}

}  // namespace
}  // namespace etl::test
