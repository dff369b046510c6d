#include "lineage_site.hpp"

namespace etl::test {
namespace {

// Three sources are merged; two steps side by side then fill one table, and one looks a code up in a dimension.
TEST(Lineage, TheFourStepCaseFillsTheEightTables) {
  LineageSite site;
  site.sql(
      R"(CREATE TABLE serv (serv_id INT, area_id INT, product INT); CREATE TABLE fee (serv_id INT, rent INT, usage INT);
      CREATE TABLE cust (serv_id INT, kind TEXT); CREATE TABLE dim_area (area_id INT, report_code TEXT);
      CREATE TABLE serv_m (serv_id INT, area_id INT, product INT, kind TEXT, income INT);
      CREATE TABLE added_value (area TEXT, family INT, item INT, income INT); CREATE TABLE upload (area TEXT, income INT))");
  site.apply(
      join({sql_job("S1",
                    "INSERT INTO serv_m SELECT s.serv_id, area_id, product, kind, rent + usage FROM serv s "
                    "JOIN fee USING (serv_id) JOIN cust USING (serv_id)",
                    R"("params": {"NET": "755"},)"),
            sql_job("S2",
                    "INSERT INTO added_value SELECT report_code, product / 100, product % 100, income FROM serv_m m "
                    "LEFT JOIN dim_area d ON d.area_id = m.area_id WHERE kind = 'firm'",
                    R"("after": "S1",)"),
            sql_job("S3", "INSERT INTO added_value (area, income) SELECT 'all', income FROM serv_m",
                    R"("after": [{"job": "T.S1"}],)"),
            sql_job("S4", "INSERT INTO upload SELECT area, SUM(income) FROM added_value GROUP BY area",
                    R"("after": ["S2", "S3"], "description": "for the group",)")},
           ","));
  site.up();
  site.run_job("T.S1");
  ASSERT_EQ(site.wait("S4", kDate), 0);

  EXPECT_EQ(site.ctl({"lineage", "UPLOAD.Area"}), R"(upload.area
  <- T.S4 step 1 (sql, append)
    added_value.area
      <- T.S2 step 1 (sql, append)
         looked up in dim_area by serv_m.area_id = dim_area.area_id
         where kind = 'firm'
        dim_area.report_code: unknown: no job is known to write it
      <- T.S3 step 1 (sql, append): 'all'
)");
  EXPECT_THAT(site.reached({"upload.income"}),
              UnorderedElementsAre("added_value.income", "serv_m.income", "fee.rent", "fee.usage"));
  EXPECT_THAT(site.reached({"fee.rent", "--downstream"}),
              ElementsAre("serv_m.income", "added_value.income", "upload.income"));
  EXPECT_THAT(site.reached({"cust.kind", "--downstream"}), ElementsAre("serv_m.kind", "added_value.*", "upload.*"));
  EXPECT_THAT(site.reached({"upload", "--depth", "2"}),
              UnorderedElementsAre("added_value.*", "serv_m.*", "dim_area.*"));
  EXPECT_THAT(site.ctl({"lineage", "upload.income", "--dot"}),
              HasSubstr(R"("fee.rent" -> "serv_m.income" [label="T.S1\nrent + usage"];)"));
  EXPECT_THAT(site.try_ctl({"lineage", "upload.incme"}).err,
              HasSubstr(R"(upload has no column incme; did you mean "income"?)"));
  EXPECT_THAT(site.try_ctl({"lineage", "uplaod.income"}).err, HasSubstr(R"(did you mean "upload"?)"));

  EXPECT_THAT(site.stored("SELECT TA_ID, DESCRIPTION FROM Trans_Activity WHERE DESCRIPTION NOT NULL"),
              ElementsAre("T.S4|for the group"));
  EXPECT_THAT(site.stored("SELECT TS_ID, PRIORITY, OBJECT_ID FROM Trans_Step ORDER BY 1"),
              ElementsAre("T.S1#1|1|sql", "T.S2#1|2|sql", "T.S3#1|2|sql", "T.S4#1|3|sql"));
  EXPECT_THAT(site.stored("SELECT SOURCE, TARGET FROM Classifier_Map WHERE TA_ID = 'T.S1'"),
              UnorderedElementsAre("serv|serv_m", "fee|serv_m", "cust|serv_m"));
  EXPECT_THAT(
      site.stored(
          "SELECT FEATURE_TARGET, D_KEY, D_FEATURE_SOURCE, D_FEATURE_TARGET, q.SOURCE, COLUMNS FROM Feature_Map "
          "JOIN Query_ColSet q ON QCS_ID = D_QCS_ID"),
      ElementsAre("area|serv_m.area_id|area_id|report_code|dim_area|area_id, report_code"));
  EXPECT_THAT(
      site.stored("SELECT IS_MERGE, FEATURE, CLASSIFIER FROM Classifier_Feature_Map"),
      ElementsAre("1|serv_m.income|fee.rent, fee.usage", "0|serv_m.product|added_value.family, added_value.item"));
  EXPECT_THAT(site.stored("SELECT TS_ID, BUSINESS_DATE, PARAMETERS, IS_RUNNING, IS_SUCCESSFUL FROM Trans_Execution "
                          "WHERE TA_ID = 'T.S1'"),
              ElementsAre(R"(T.S1#1|2024-06-03|{"NET":"755"}|0|1)"));
  EXPECT_THAT(site.stored("SELECT * FROM Modi_Metadata_Alarm_Info"), IsEmpty());
  EXPECT_THAT(site.ctl({"history", "--json"}), Not(HasSubstr("fingerprint")));
}

TEST(Lineage, ADateGivesTheRunsDeliveriesAndRejectsBehindAValue) {
  LineageSite site;
  site.sql(
      "CREATE TABLE stg (id INT, fee INT, tax INT, day DATE); CREATE TABLE fees (id INT, due INT); CREATE TABLE "
      "monthly (total INT)");
  const auto apply = [&](const char* due) {
    site.apply(
        fmt::format(
            R"({{"name": "LOAD", "source": "CDR", "keeps_dates": true, "steps": [{{"plugin": "load", "table": "stg",
        "columns": ["id", "", "fee", "tax"], "date_column": "day", "max_rejects": 1}}]}},
        {{"name": "FEES", "after": "LOAD", "keeps_dates": true, "steps": [
          {{"plugin": "copy", "query": "SELECT id, {} AS due FROM stg WHERE day = ${{TXDATE}}", "table": "fees"}},
          {{"plugin": "export", "table": "fees", "folder": "out", "data_file": "fees_${{TXDATE:YYYYMMDD}}.dat"}}]}},)",
            due) +
        sql_job("MONTH", "INSERT INTO monthly SELECT SUM(due) FROM fees",
                R"("frequency": "month_end", "after": [{"job": "FEES", "dates": "month"}],)"));
  };
  apply("fee");
  site.up();
  site.deliver("CDR", "2024-06-29", "a.dat", "1|x|10|1\n2|x|ten|1\n");
  ASSERT_EQ(site.wait("FEES", "2024-06-29"), 0);
  apply("fee + tax");
  site.deliver("CDR", "2024-06-30", "b.dat", "3|x|10|1\n");
  ASSERT_EQ(site.wait("MONTH", "2024-06-30"), 0);

  EXPECT_THAT(site.reached({"fees.due"}), UnorderedElementsAre("stg.fee", "stg.tax", "file:cdr.fee", "file:cdr.tax"));
  EXPECT_THAT(site.reached({"fees.due", "--date", "20240629"}), ElementsAre("stg.fee", "file:cdr.fee"));
  EXPECT_THAT(site.ctl({"lineage", "fees.due", "--date", "20240629"}),
              AllOf(HasSubstr("file:cdr.fee: field 3 of the delivered file"), HasSubstr("where day = '${TXDATE}'"),
                    HasSubstr("2 read, 1 inserted, 1 rejected"), HasSubstr("/a.dat"), HasSubstr(".rejects"),
                    Not(HasSubstr("b.dat"))));
  EXPECT_THAT(site.ctl({"lineage", "monthly.total", "--date", "20240630"}),
              AllOf(HasSubstr("/a.dat"), HasSubstr("/b.dat")));
  EXPECT_THAT(site.reached({"file:cdr.tax", "--downstream"}),
              UnorderedElementsAre("stg.tax", "fees.due", "monthly.total", "file:out/fees_yyyymmdd.dat.due"));
  // Neither the date nor the file's name made a new mapping.
  EXPECT_THAT(site.stored("SELECT step FROM lineage_versions WHERE number > 1"), ElementsAre("1"));
}

TEST(Lineage, WhatIsNotUnderstoodIsUnknownUntilItIsDeclared) {
  LineageSite site;
  site.sql("CREATE TABLE s (a INT); CREATE TABLE t (p INT); CREATE TABLE by_script (n INT)");
  const auto apply = [&](const std::string& for_sql, const std::string& for_script) {
    site.apply(sql_job("ODD", "INSERT INTO t SELECT a FROM s NOT INDEXED", for_sql) + "," +
               shell_job("SCRIPT", "true", for_script));
  };
  apply("", "");
  site.up();
  site.run_job("T.ODD");
  EXPECT_THAT(site.ctl({"lineage", "t.p"}),
              HasSubstr("unknown: INSERT INTO t SELECT a FROM s NOT INDEXED: syntax error"));
  EXPECT_THAT(site.reached({"s.a", "--downstream"}), ElementsAre("t.*"));
  EXPECT_THAT(site.ctl({"lineage", "by_script.n"}),
              AllOf(HasSubstr("by_script.n: unknown"), HasSubstr("T.SCRIPT: it runs a command")));
  EXPECT_EQ(site.json({"lint"})["unknown"].size(), 2U);

  apply(
      R"("lineage": {"table": "t", "columns": {"p": "s.a"}},)",
      R"("after": "ODD", "lineage": [{"table": "By_Script", "columns": {"n": {"from": ["t.p"], "expression": "doubled"}}}],)");
  EXPECT_THAT(site.ctl({"lineage", "by_script.n"}),
              testing::StartsWith(
                  "by_script.n\n  <- T.SCRIPT (declared): doubled\n    t.p\n      <- T.ODD (declared)\n        s.a: "));
  EXPECT_THAT(site.json({"lint"})["unknown"], IsEmpty());
  EXPECT_THAT(site.try_ctl({"apply", site.job_file(shell_job("SCRIPT", "true",
                                                             R"("lineage": {"table": "t", "columns": {"p": "a"}},)"))})
                  .err,
              HasSubstr(R"(must name each source as TABLE.COLUMN, not "a")"));

  site.apply(shell_job("SCRIPT", "true"));
  EXPECT_THAT(site.reached({"t.p"}), IsEmpty());
}

TEST(Lineage, IsDerivedWithNoDaemonRunning) {
  LineageSite site;
  site.sql("CREATE TABLE s (a INT); CREATE TABLE t (p INT)");
  site.apply(sql_job("A", "INSERT INTO t SELECT * FROM s"));
  site.up();
  site.run_job("T.A");
  site.down();
  EXPECT_THAT(site.reached({"t.p"}), ElementsAre("s.a"));
}

TEST(Lineage, ALimitedCallerSeesNoOtherSystemsMetadata) {
  LineageSite site;
  site.sql(
      "CREATE TABLE secret_in (secret_pay INT); CREATE TABLE shared (n INT); CREATE TABLE mine (m INT); CREATE TABLE "
      "secret_out (o INT)");
  const auto apply_hr = [&](const std::string& value) {
    site.apply_system("HR", sql_job("SECRET1", "INSERT INTO shared SELECT " + value + " FROM secret_in") + "," +
                                sql_job("SECRET2", "INSERT INTO secret_out SELECT m FROM mine") + "," +
                                shell_job("SECRET3", "true"));
  };
  apply_hr("secret_pay");
  site.apply(sql_job("MINE", "INSERT INTO mine SELECT n FROM shared"));
  site.ctl({"apply",
            site.scratch().write("words.json", R"({"system": "HR", "descriptions": {"shared.n": "a secret sum"}})")});
  const std::string limited = site.token("viewer", "T");
  const std::string everything = site.token("viewer");
  site.up();
  for (const char* job : {"HR.SECRET1", "T.MINE", "HR.SECRET2"}) site.run_job(job);
  apply_hr("secret_pay * 2");
  site.run_job("HR.SECRET1", "2024-06-04");

  const Json questions =
      Json::parse(R"([["lineage", {"column": "mine.m", "date": "2024-06-03"}], ["lineage", {"column": "shared.n"}],
      ["lineage", {"column": "mine.m", "downstream": true}], ["lineage", {"column": "secrt_in.x"}], ["catalog", {}],
      ["catalog", {"text": "secret"}], ["alarms", {}], ["events", {"kind": "mapping_changed"}], ["lint", {}], ["mapping", {"job": "T.MINE"}]])");
  for (const Json& question : questions) {
    EXPECT_THAT(to_lower(site.post(everything, question[0], question[1]).body), HasSubstr("secret")) << question;
    EXPECT_THAT(to_lower(site.post(limited, question[0], question[1]).body), Not(HasSubstr("secret"))) << question;
  }
  EXPECT_EQ(site.post(limited, "lineage", {{"column", "secret_in.secret_pay"}}).status, 404);
  const Json foreign = site.call(everything, "lineage", {{"column", "shared.n"}})["writes"][0]["id"];
  EXPECT_THAT(site.call(limited, "console maps", {{"job", "T.MINE"}, {"write", foreign}}), IsEmpty());
  EXPECT_EQ(site.call(limited, "alarms")[0]["affected"], Json::parse(R"({"T.MINE": ["mine.m"]})"));
  EXPECT_THAT(site.remote(limited, {"lineage", "mine.m"}).out,
              HasSubstr("shared.n: unknown: no job of your systems is known to write it"));
}

}  // namespace
}  // namespace etl::test
