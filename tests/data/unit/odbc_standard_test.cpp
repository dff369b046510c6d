// What ODBC allows a driver to do, shown by tests/plugins/odbc_driver.c.

#include "base/process.hpp"
#include "data/support/step_rig.hpp"

namespace etl::test {
namespace {

class OdbcStandard : public StepRig {
 protected:
  void use_driver(const std::string& more = "") {
    const fs::path driver = install_prefix() / "test-drivers/odbc_driver.so";
    add_connection(kDefaultConnection, {{"odbc", "Driver=" + driver.native() + more}});
  }

  // Outside a job, since there is nowhere to keep a ledger.
  std::string by_hand(const std::string& step, const Lines& files = {}) {
    StepRequest asked = request(step, files);
    asked.key.job.clear();
    return run(asked).summary();
  }
};

TEST_F(OdbcStandard, AValueOfUntoldLengthIsReadWhole) {
  use_driver();
  std::string digits;
  for (int i = 0; i < 1000; ++i) digits += "0123456789";
  EXPECT_EQ(rows("SELECT v FROM t"), Lines{digits});
}

TEST_F(OdbcStandard, AFailureInALaterResultFailsTheStep) {
  use_driver();
  EXPECT_THAT(by_hand(R"({"plugin": "sql", "sql": "CALL p"})"), HasSubstr("a later result failed"));
  EXPECT_EQ(by_hand(R"({"plugin": "load", "table": "t"})", {"a\n"}), "1 read, 1 inserted");
  EXPECT_THAT(by_hand(R"({"plugin": "load", "table": "t"})", {"a\nb\n"}), HasSubstr("a later result failed"));
}

TEST_F(OdbcStandard, ADriverWithoutTransactionsIsOnlyRead) {
  use_driver(";Transactions=none");
  EXPECT_THAT(by_hand(R"({"plugin": "load", "table": "t"})", {"a\n"}), HasSubstr("has no transactions"));
  db().begin_reading();
  EXPECT_EQ(rows("SELECT v FROM t").size(), 1);
}

}  // namespace
}  // namespace etl::test
