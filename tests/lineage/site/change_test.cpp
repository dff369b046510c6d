#include "clean/cleaner.hpp"
#include "lineage_site.hpp"

namespace etl::test {
namespace {

class Changes : public testing::Test {
 protected:
  Changes() {
    site.sql(
        "CREATE TABLE s (a INT, b INT, c INT); CREATE TABLE t (p INT, q INT); CREATE TABLE u (x INT); CREATE TABLE w "
        "(y INT)");
    apply("INSERT INTO t SELECT a, b FROM s WHERE c = ${TXDATE:YYYYMMDD}");
    site.up();
    night("2024-06-01");
  }

  void apply(const std::string& first) const {
    site.apply(join({sql_job("A", first), sql_job("B", "INSERT INTO u SELECT p FROM t", R"("after": "A",)"),
                     sql_job("C", "INSERT INTO w SELECT q FROM t", R"("after": "B",)")},
                    ","),
               R"("keep": {"history": 30},)");
  }

  void night(const std::string& date) const {
    site.run_job("T.A", date);
    ASSERT_EQ(site.wait("C", date), 0);
  }

  LineageSite site;
};

TEST_F(Changes, AnUnchangedNightStoresNothingAndANewLayoutRaisesNoAlarm) {
  night("2024-06-02");
  EXPECT_THAT(site.stored("SELECT seq FROM sqlite_sequence WHERE name = 'lineage_pending'"), ElementsAre("3"));
  apply("insert into T (p, q)\n  select A, B -- as before\n from s where c=${TXDATE:YYYYMMDD}");
  night("2024-06-03");
  EXPECT_THAT(site.json({"alarms"}), IsEmpty());
}

TEST_F(Changes, AChangedMappingNamesTheJobsAndColumnsAffected) {
  apply("INSERT INTO t SELECT a * 2, b FROM s WHERE c = ${TXDATE:YYYYMMDD}");
  night("2024-06-02");
  // Nobody asks for lineage here, so it is the master's own helper that finds it.
  ASSERT_TRUE(eventually([&] { return !site.events("mapping_changed").empty(); }));
  EXPECT_THAT(
      site.events("mapping_changed"),
      ElementsAre(
          "T.A, step 1 (sql) has changed: t.p is made differently; this affects T.A (t.p), T.B (u.x); see alarm 1"));
  EXPECT_THAT(site.stored("SELECT KIND, TA_ID, FEATURE FROM Modi_Metadata_Alarm_Info"),
              ElementsAre("mapping_changed|T.A|t.p", "mapping_changed|T.B|u.x"));
}

TEST_F(Changes, AChangedTableRaisesOneAlarmHoweverManyJobsSeeIt) {
  site.sql("DROP TABLE t; CREATE TABLE t (p INT, q TEXT NOT NULL)");
  night("2024-06-02");
  const Json alarms = site.json({"alarms"});
  ASSERT_EQ(alarms.size(), 1U) << alarms;
  EXPECT_EQ(alarms[0]["change"], "t.q was int and is text not null");
  EXPECT_EQ(alarms[0]["affected"], Json::parse(R"({"T.A": ["t.q"], "T.C": ["w.y"]})"));
  site.sql("ALTER TABLE s ADD d INT");
  night("2024-06-03");
  EXPECT_THAT(site.ctl({"alarms"}), HasSubstr("s: s.d was added\n    affects T.A\n"));
}

TEST_F(Changes, AChangeThatBreaksAJobIsNamedAndLeavesItsMappingAlone) {
  site.sql("ALTER TABLE s DROP COLUMN b");
  site.ctl({"run", "T.A", "--date", "2024-06-02"});
  ASSERT_EQ(site.wait("A", "2024-06-02"), 1);
  EXPECT_THAT(site.ctl({"alarms"}), HasSubstr("s: s.b was removed\n    affects T.A: t.q\n    affects T.C: w.y\n"));
  EXPECT_THAT(site.reached({"w.y"}), ElementsAre("t.q", "s.b"));
}

TEST_F(Changes, CleaningRemovesOldMappingsWithTheirObjectsAndAlarms) {
  site.sql("CREATE TABLE s2 (a INT, b INT)");
  apply("INSERT INTO t SELECT * FROM s2");
  night("2024-06-02");
  ASSERT_EQ(site.json({"alarms"}).size(), 1U);
  clean_home(site.home(), wall_clock() + 29 * kDay, false, false);
  EXPECT_THAT(site.reached({"u.x", "--date", "2024-06-01"}), ElementsAre("t.p", "s.a"));
  clean_home(site.home(), wall_clock() + 32 * kDay, false, false);
  EXPECT_THAT(site.json({"alarms"}), IsEmpty());
  EXPECT_THAT(site.reached({"u.x"}), ElementsAre("t.p", "s2.a"));
  EXPECT_THAT(site.stored("SELECT name FROM lineage_objects"), UnorderedElementsAre("s2", "t", "u", "w"));
  EXPECT_THAT(
      site.stored(
          "SELECT (SELECT count(*) FROM lineage_maps) a, (SELECT count(*) FROM lineage_rules) b, (SELECT count(*) FROM "
          "lineage_columns) c, (SELECT count(*) FROM lineage_affected) d"),
      ElementsAre("4|4|6|0"));
}

TEST(Lint, FindsMissingLinksUnorderedWritersAndBadNames) {
  LineageSite site(R"({"lineage": {"naming": {"job": ["LD_*", "TR_*"], "table": "@(stg|dw)_*"}}})");
  site.sql(
      "CREATE TABLE stg_a (n INT); CREATE TABLE dw_b (n INT); CREATE TABLE other (n INT); CREATE VIEW v AS SELECT * "
      "FROM stg_a");
  const auto apply = [&](const char* link, const std::string& more) {
    site.apply(join({sql_job("LD_A", "INSERT INTO stg_a VALUES (1)"),
                     R"({"name": "TR_GATE", "virtual": true, "after": "LD_A"})",
                     sql_job("TR_B", "INSERT INTO dw_b SELECT n FROM v", link)},
                    ",") +
               more);
  };
  apply("", "," + sql_job("FIX", "UPDATE dw_b SET n = 0; INSERT INTO other VALUES (1)"));
  site.up();
  for (const char* job : {"T.LD_A", "T.TR_B", "T.FIX"}) site.run_job(job);
  const Finished found = site.try_ctl({"lint"});
  EXPECT_EQ(found.exit_code, 1);
  EXPECT_THAT(split(trim(found.out), '\n'),
              UnorderedElementsAre(
                  "T.TR_B reads stg_a, which T.LD_A writes, but does not depend on it",
                  AllOf(HasSubstr("T.FIX"), HasSubstr("T.TR_B"), HasSubstr("both write dw_b, in no fixed order")),
                  "the name of job T.FIX is not like LD_* or TR_*", "the name of table other is not like @(stg|dw)_*"));
  apply(R"("after": "TR_GATE",)", "");
  EXPECT_EQ(site.ctl({"lint"}), "");
}

}  // namespace
}  // namespace etl::test
