// An attempt that was given up on a cut-off node cannot commit after its successor, whatever their keys.

#include "data/conformance/conformance.hpp"
#include "home/settings.hpp"
#include "host/ledger.hpp"

namespace etl::test {
namespace {

using testing::ThrowsMessage;

constexpr const char* kFencedInsert = R"j({"plugin": "sql", "sql": "INSERT INTO t VALUES (2, 2)"})j";

// The attempt that is cut off is played here, in the test's own session, so that it can be held at any point.
class CutOffAttempt {
 public:
  CutOffAttempt(const fs::path& home, const LedgerKey& key, const fs::path& lease)
      : connection(data::connect(Settings::load(Home(home)).connection(kDefaultConnection))),
        ledger(*connection, key, "old", lease) {}

  void begin() {
    ledger.open();
    connection->begin();
    ledger.claim(false, "");
    connection->execute("INSERT INTO t VALUES (1, 1)");
  }
  void commit() {
    ledger.finish({});
    connection->commit();
  }

  std::unique_ptr<data::Connection> connection;
  data::Ledger ledger;
};

TEST_P(Conformance, TheFenceStopsAnOpenTransactionOfAnEarlierGenerationOrDate) {
  if (on("sqlite")) GTEST_SKIP() << "SQLite is not used from a cluster";
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  for (const bool later_date : {false, true}) {
    sql("DELETE FROM t");
    StepRequest successor = request(kFencedInsert);
    // With no lease its session is not marked, so nothing but the fence stands in its way.
    CutOffAttempt old(home.root(), successor.key, {});
    old.begin();
    later_date ? void(++successor.key.date) : void(++successor.key.generation);
    successor.fence = "new";
    ASSERT_EQ(run(successor).outcome, StepOutcome::Done);
    EXPECT_THAT([&] { old.commit(); }, ThrowsMessage<Error>(HasSubstr("may not commit")));
    old.connection->rollback();
    EXPECT_EQ(all(), Lines{"2|2"});
  }
}

TEST_P(Conformance, AnAttemptWithoutItsLeaseCannotTakeTheFenceBack) {
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  StepRequest successor = request(kFencedInsert);
  StepRequest old = successor;
  ++successor.key.generation;
  successor.fence = "new";
  successor.lease = folder.path();
  ASSERT_EQ(run(successor).outcome, StepOutcome::Done);
  old.fence = "old";
  old.lease = folder.path() / "removed";
  EXPECT_THAT(run(old).summary(), HasSubstr("may not commit"));
  EXPECT_EQ(all(), Lines{"2|2"});
  EXPECT_EQ(rows("SELECT delivered FROM etl_ledger WHERE state = 'fence'"), Lines{"new"});
}

TEST_P(Conformance, ASuccessorEndsTheSessionThatWouldHoldItUp) {
  if (on("sqlite") || standard()) GTEST_SKIP() << "only PostgreSQL's and MariaDB's sessions can be ended";
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  StepRequest successor = request(kFencedInsert);
  CutOffAttempt old(home.root(), successor.key, folder.path());
  old.begin();
  successor.fence = "new";
  const Ran ran = run(successor);
  EXPECT_EQ(ran.outcome, StepOutcome::Done) << ran.message;
  EXPECT_THAT(ran.log, HasSubstr("ended session"));
  EXPECT_THROW(old.commit(), Error);
  EXPECT_EQ(all(), Lines{"2|2"});
}

}  // namespace
}  // namespace etl::test
