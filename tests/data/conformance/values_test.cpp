#include <random>

#include "conformance.hpp"

namespace etl::test {
namespace {

TEST_P(Conformance, EveryTypeReadsBackUnchanged) {
  sql("CREATE TABLE t (id INTEGER, small SMALLINT, big BIGINT, fee DECIMAL(12,2), wide DECIMAL(30,4), x DOUBLE "
      "PRECISION, "
      "yes BOOLEAN, code CHAR(4), name VARCHAR(8), note TEXT, day DATE, clock TIME(6), moment " +
      pick("TIMESTAMP", "TIMESTAMP", "DATETIME(6)") + ", bytes " + pick("BLOB", "BYTEA", "BLOB") + ")");
  const std::string wide = on("sqlite") ? "12345678901.2345" : "12345678901234567890123456.7891";
  const Lines given{"1|-32768|-9223372036854775808|-9999999999.99|-" + wide +
                        "|-1.5|0|a|珅𠮷'\"\\|  x\ty|1000-01-01|00:00:00|1969-12-31 23:59:59.999999|00ff",
                    "2|32767|9223372036854775807|0.01|0.0001|0.1|1|abcd|一二三四五六七八|\\N|9999-12-31|23:59:59."
                    "123456|2024-03-10 02:30:00|5c00",
                    "3|||||||||||||"};
  ASSERT_EQ(load("", given[0] + "\n" + given[1] + "\n" + given[2] + "\n"), "3 read, 3 inserted");
  // Drivers differ in how they print a fraction of a second and a decimal, so the database does the comparing.
  EXPECT_EQ(
      rows("SELECT id, small, big, x, yes, code, name, note, day, bytes FROM t ORDER BY id"),
      (Lines{"1|-32768|-9223372036854775808|-1.5|0|a|珅𠮷'\"\\|  x\ty|1000-01-01|00ff",
             "2|32767|9223372036854775807|0.1|1|abcd|一二三四五六七八|\\N|9999-12-31|5c00", "3|~|~|~|~|~|~|~|~|~"}));
  EXPECT_EQ(rows("SELECT id FROM t WHERE fee = -9999999999.99 AND wide = -" + wide +
                 " AND clock = '00:00:00' AND moment = '1969-12-31 23:59:59.999999'"),
            Lines{"1"});
  EXPECT_EQ(rows("SELECT id FROM t WHERE fee = 0.01 AND wide = 0.0001 AND clock = '23:59:59.123456' AND "
                 "moment = '2024-03-10 02:30:00'"),
            Lines{"2"});
  EXPECT_EQ(rows("SELECT id FROM t WHERE COALESCE(fee, wide) IS NULL AND clock IS NULL AND moment IS NULL"),
            Lines{"3"});
}

TEST_P(Conformance, ASingleKeepsAllItsDigits) {
  sql("CREATE TABLE t (id INTEGER, x " + pick("REAL", "REAL", "FLOAT") + ")");
  EXPECT_EQ(load("", "1|16777215\n2|0.1\n3|1.2345678\n4|\n"), "4 read, 4 inserted");
  EXPECT_EQ(rows("SELECT id, x FROM t WHERE id > 1 ORDER BY id"), (Lines{"2|0.1", "3|1.2345678", "4|~"}));
  EXPECT_EQ(std::stod(rows("SELECT x FROM t WHERE id = 1").at(0)), 16777215);
}

TEST_P(Conformance, ALongDecimalIsKeptOrRejectedWithTheCause) {
  sql("CREATE TABLE t (id INTEGER, fee DECIMAL(17,2))");
  const std::string result = load("", "1|99999999999999.99\n");
  if (on("sqlite")) {
    EXPECT_THAT(result, HasSubstr("exact to 15 digits"));
    EXPECT_EQ(all(), Lines{});
  } else {
    EXPECT_EQ(all(), Lines{"1|99999999999999.99"});
  }
}

TEST_P(Conformance, ValuesThatWouldChangeAreRejected) {
  sql("CREATE TABLE t (id INTEGER, fee DECIMAL(12,2), day DATE, name VARCHAR(32))");
  EXPECT_EQ(
      load(R"("max_rejects": 9)", "1|1.239||\n12x|||\n3||2024-02-30|\n4|||" + std::string(33, 'a') + "\n5|1.230||\n"),
      "5 read, 1 inserted, 4 rejected");
  EXPECT_EQ(all(), Lines{"5|1.23|~|~"});
  Lines faults;
  for (const Json& reject : rejects())
    faults.push_back(reject["column"].get<std::string>() + " " + reject["code"].get<std::string>());
  EXPECT_EQ(faults, (Lines{"fee precision", "id format", "day range", "name length"}));
}

TEST_P(Conformance, TypesThatOnlyTheDatabaseKnowsAreItsToJudge) {
  sql("CREATE TABLE t (id INTEGER, v " + pick("TEXT CHECK (length(v) = 36)", "UUID", "UUID") + ", note TEXT)");
  EXPECT_EQ(load(R"("max_rejects": 1)", "1|123e4567-e89b-12d3-a456-426614174000|a\\\tb\n2|nonsense|\n3||\n"),
            "3 read, 2 inserted, 1 rejected");
  EXPECT_EQ(rows("SELECT id, note FROM t WHERE v = '123e4567-e89b-12d3-a456-426614174000'"), Lines{"1|a\\\tb"});
}

TEST_P(Conformance, EveryRowOfALargeBatchIsCounted) {
  sql("CREATE TABLE t (id INTEGER, name TEXT)");
  for (const int count : {500, 4321}) {
    std::string file;
    for (int i = 1; i <= count; ++i)
      file += fmt::format("{}|{}\n", i, std::string(i == 777 ? 60'000 : i % 70 + 1, 'x'));
    EXPECT_THAT(load(R"("mode": "replace")", file),
                ::testing::StartsWith(fmt::format("{0} read, {0} inserted", count)));
    EXPECT_EQ(rows("SELECT COUNT(*), SUM(id), MAX(LENGTH(name)) FROM t"),
              Lines{fmt::format("{}|{}|{}", count, count * (count + 1) / 2, count > 777 ? 60'000 : 70)});
  }
}

// Drivers keep state between calls, so calls of every size follow one another, with refused rows among them.
TEST_P(Conformance, ValuesSurviveAnySequenceOfBatches) {
  sql("CREATE TABLE t (id INTEGER CHECK (id > 0), v VARCHAR(200), n BIGINT, bytes " + pick("BLOB", "BYTEA", "BLOB") +
      ")");
  std::mt19937 random(1);
  for (const bool with_refusals : {false, true}) {
    Lines files;
    Lines expected;
    for (const int count : {3, 1, 2, 1, 70, 1, 3, 3, 129, 2, 1, 70}) {
      std::string& file = files.emplace_back();
      for (int i = 0; i < count; ++i) {
        const auto maybe = [&](const std::string& value) { return random() % 4 == 0 ? "~" : value; };
        const std::string row =
            fmt::format("{}|{}|{}|{}", expected.size() + 1, maybe(std::string(1 + random() % (count + 9), 'v')),
                        maybe(std::to_string(random())), maybe(std::string(2 + random() % 9 * 2, 'a')));
        if (with_refusals && random() % 30 == 0) file += "-" + row + "\n";
        file += expected.emplace_back(row) + "\n";
      }
    }
    EXPECT_EQ(run(R"({"plugin": "load", "table": "t", "mode": "replace", "null": "~", "max_rejects": 99})", files)
                  .counts["inserted"],
              286);
    EXPECT_EQ(all(), expected);
  }
}

TEST_P(Conformance, ALongExpressionComesBackWhole) {
  for (const int half : {300, 30'000}) {
    std::string part;
    for (int i = 0; i < half / 3; ++i) part += "珅";
    const std::string both =
        fmt::format(fmt::runtime(pick("'{0}' || '{0}'", "'{0}' || '{0}'", "CONCAT('{0}', '{0}')")), part);
    EXPECT_EQ(rows("SELECT " + both), Lines{part + part});
  }
}

TEST_P(Conformance, AQuotedLineBreakIsOneRecord) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9))");
  StepRequest step = request(R"({"plugin": "load", "table": "t", "format": "csv"})", {"1,\"a\nb\"\n2,c\n"});
  step.files[0].records = 3;
  EXPECT_EQ(run(step).summary(), "failed: f1.dat has 2 records, but its control file states 3");
  EXPECT_EQ(all(), Lines{});
  step.files[0].records = 2;
  EXPECT_EQ(run(step).summary(), "2 read, 2 inserted");
  EXPECT_EQ(all(), (Lines{"1|a\nb", "2|c"}));
}

TEST_P(Conformance, AFileOfOnlyAHeaderAndAnEmptyDaySucceed) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9))");
  const std::string step = R"({"plugin": "load", "table": "t", "format": "csv", "header": true, "mode": "replace"})";
  EXPECT_EQ(run(step, {"id,v\n", "V,ID\na,1\n"}).summary(), "1 read, 1 inserted");
  EXPECT_EQ(all(), Lines{"1|a"});
  EXPECT_THAT(run(step).summary(), HasSubstr("no data file"));
  EXPECT_EQ(all(), Lines{"1|a"});
  EXPECT_EQ(run(step, {""}).summary(), "0 read, 1 deleted");
}

TEST_P(Conformance, AwkwardNamesStayNames) {
  const auto quoted = [&](const char* name) { return db().quote(name); };
  sql(fmt::format("CREATE TABLE {} ({} INTEGER, {} VARCHAR(9))", quoted("order"), quoted("select"), quoted("姓 名")));
  EXPECT_EQ(run(R"({"plugin": "load", "table": "order", "mode": "upsert", "key": "select", "header": true})",
                {"姓 名|select\n王|1\n"})
                .summary(),
            "1 read, 1 inserted");
  EXPECT_EQ(rows("SELECT * FROM " + quoted("order")), Lines{"1|王"});
  EXPECT_THAT(run(R"({"plugin": "load", "table": "x\"; DROP TABLE \"order"})", {"1\n"}).summary(), HasSubstr("failed"));
  EXPECT_EQ(rows("SELECT COUNT(*) FROM " + quoted("order")), Lines{"1"});
}

TEST_P(Conformance, AParameterNeverBecomesSyntax) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(99)); CREATE TABLE t_20240601 (day DATE, n INTEGER)");
  Lines values{"'); DROP TABLE t; --", "a\"b`c ? ${X} {fn now()} /*", "007", "-5", "珅"};
  if (!standard()) values.insert(values.end(), {"\\", "\\'); DROP TABLE t; #"});
  for (const std::string& value : values) {
    StepRequest step = request(R"json({"plugin": "sql", "sql": ["DELETE FROM t -- all",
        "INSERT INTO t VALUES (1, ${V}), (2, '${V}'), (3, '<${V}> of ${TXDATE}') /* ${NONE} */"]})json");
    step.parameters["V"] = value;
    EXPECT_THAT(run(step).summary(), HasSubstr("3 inserted")) << value;
    EXPECT_EQ(all(), (Lines{"1|" + value, "2|" + value, "3|<" + value + "> of 2024-06-01"}));
  }
  StepRequest step = request(
      R"({"plugin": "sql", "sql": "INSERT INTO t_${TXDATE:YYYYMMDD} SELECT ${TXDATE}, id -${M} FROM t ORDER BY id LIMIT ${N}"})");
  step.parameters.insert({{"N", "2"}, {"M", "-10"}});
  EXPECT_EQ(run(step).summary(), "2 inserted");
  EXPECT_EQ(rows("SELECT * FROM t_20240601 WHERE day = '2024-06-01' ORDER BY n"),
            (Lines{"2024-06-01|11", "2024-06-01|12"}));
}

TEST_P(Conformance, AParameterStaysTextWhenAScriptChangesHowBackslashesRead) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(99))");
  const std::string change =
      pick("SELECT 1", "SET standard_conforming_strings = off", "SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
  StepRequest step = request(R"({"plugin": "sql", "sql": "INSERT INTO t VALUES (1, ${V});)" + change +
                             R"json(; INSERT INTO t VALUES (2, ${V})"})json");
  step.parameters["V"] = "\\', 3) --";
  if (standard()) {
    EXPECT_THAT(run(step).summary(), HasSubstr("holds a backslash"));
    return;
  }
  EXPECT_EQ(run(step).summary(), "2 inserted");
  EXPECT_EQ(all(), (Lines{"1|\\', 3) --", "2|\\', 3) --"}));
}

}  // namespace
}  // namespace etl::test
