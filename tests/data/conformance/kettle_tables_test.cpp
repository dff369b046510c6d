#include "flow_steps.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

const fs::path kKettleExamples = ETL_SOURCE_DIR "/tests/data/conformance/kettle";

// Steps in a row, each given as its type, a space, and its options. All use the warehouse.
std::string transformation_of(const Lines& steps) {
  std::string hops;
  std::string body;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::size_t space = steps[i].find(' ');
    body += fmt::format("<step><name>s{}</name><type>{}</type><connection>warehouse</connection>{}</step>", i,
                        steps[i].substr(0, space), steps[i].substr(space));
    if (i > 0) hops += fmt::format("<hop><from>s{}</from><to>s{}</to><enabled>Y</enabled></hop>", i - 1, i);
  }
  return fmt::format("<transformation><info><name>test</name></info><order>{}</order>{}</transformation>", hops, body);
}

struct KettleCase {
  std::string name;
  std::string tables;
  Lines steps;
  Lines expected;  // in the table t
};

std::string input_of(const std::string& sql) { return "TableInput <sql>" + sql + "</sql>"; }

const std::string kIntoT = "TableOutput <table>t</table>";
const std::string kById = "<key><name>id</name><field>id</field><condition>=</condition></key>";
const std::string kPeople =
    "CREATE TABLE p (id INTEGER, name VARCHAR(9)); INSERT INTO p VALUES (1, 'a'), (2, 'b'), (3, '');"
    "CREATE TABLE t (id INTEGER, name VARCHAR(9), x VARCHAR(9));";
const std::string kAllPeople = input_of("SELECT * FROM p ORDER BY id");
const std::string kOldRows = "INSERT INTO t VALUES (1, 'old', 'k'), (9, 'old', 'k')";

std::vector<KettleCase> kettle_cases() {
  const std::string set_name =
      kById +
      "<value><name>id</name><update>N</update></value><value><name>name</name><rename>name</rename></value></lookup>";
  return {
      {"output rounds, and empty text is NULL",
       "CREATE TABLE p (a DECIMAL(9,3), b TIMESTAMP NULL, c VARCHAR(3)); INSERT INTO p VALUES (-1.005, '2024-06-01 "
       "10:00:00', '');"
       "CREATE TABLE t (a DECIMAL(9,2), b DATE, c VARCHAR(3)); INSERT INTO t (a) VALUES (5)",
       {input_of("SELECT * FROM p"), kIntoT + "<truncate>Y</truncate>"},
       {"-1.01|2024-06-01|~"}},
      {"one field goes to two columns, and errors are ignored",
       kPeople + "CREATE UNIQUE INDEX i ON t (id);" + kOldRows,
       {kAllPeople, kIntoT + "<ignore_errors>Y</ignore_errors><specify_fields>Y</specify_fields><fields>"
                             "<field><column_name>id</column_name><stream_name>ID</stream_name></field>"
                             "<field><column_name>x</column_name><stream_name>id</stream_name></field></fields>"},
       {"1|old|k", "2|~|2", "3|~|3", "9|old|k"}},
      {"a field names the table",
       kPeople + "CREATE TABLE u (id INTEGER)",
       {input_of("SELECT id, CASE id WHEN 2 THEN 'u' ELSE 't' END AS goal FROM p"),
        "TableOutput <tablename_in_field>Y</tablename_in_field><tablename_field>goal</tablename_field>"},
       {"1|~|~", "3|~|~"}},
      {"the bulk loader",
       kPeople + kOldRows,
       {kAllPeople,
        "PGBulkLoader "
        "<table>t</table><load_action>TRUNCATE</load_action><mapping><stream_name>x</stream_name><field_name>name</"
        "field_name></mapping>"
        "<mapping><stream_name>id</stream_name><field_name>id</field_name></mapping>"},
       {"1|~|a", "2|~|b", "3|~|~"}},
      {"input takes all rows as arguments, and then each",
       kPeople,
       {input_of("SELECT id FROM p WHERE id > 1 ORDER BY id"),
        input_of("SELECT id FROM p WHERE id + 1 IN (?, ?) ORDER BY id") + "<lookup>s0</lookup>",
        input_of("SELECT * FROM p WHERE id >= ? ORDER BY id") +
            "<lookup>s1</lookup><execute_each_row>Y</execute_each_row><limit>1</limit>",
        kIntoT},
       {"1|a|~", "2|b|~"}},
      {"insert or update",
       kPeople + kOldRows,
       {kAllPeople, "InsertUpdate <lookup><table>t</table>" + set_name},
       {"1|a|k", "2|b|~", "3|~|~", "9|old|k"}},
      {"update tells what it found",
       kPeople + kOldRows,
       {kAllPeople,
        "Update <error_ignored>Y</error_ignored><ignore_flag_field>x</ignore_flag_field><lookup><table>t</table>" +
            set_name,
        kIntoT},
       {"1|a|Y", "1|a|k", "2|b|N", "3|~|N", "9|old|k"}},
      {"delete",
       kPeople + kOldRows,
       {kAllPeople,
        "Delete "
        "<lookup><table>t</table><key><name>id</name><field>id</field><condition>&gt;</condition></key></lookup>"},
       {"1|old|k"}},
      {"synchronize",
       kPeople + kOldRows + ", (3, 'old', 'k')",
       {input_of("SELECT id, name, CASE id WHEN 1 THEN 'changed' WHEN 2 THEN 'new' ELSE 'deleted' END AS flag FROM p"),
        "SynchronizeAfterMerge "
        "<operation_order_field>flag</operation_order_field><order_insert>new</order_insert><order_update>changed</"
        "order_update>"
        "<order_delete>deleted</order_delete><lookup><table>t</table>" +
            set_name},
       {"1|a|k", "2|b|~", "9|old|k"}},
      {"lookups, asked and loaded whole",
       kPeople,
       {input_of("SELECT id + 1 AS id FROM p"),
        "DBLookup <lookup><table>p</table>" + kById +
            "<value><name>name</name><default>none</default><type>String</type></value></lookup>",
        "DBLookup <cache>Y</cache><cache_load_all>Y</cache_load_all><lookup><table>p</table>" + kById +
            "<value><name>id</name><rename>x</rename><type>String</type></value></lookup>",
        kIntoT},
       {"2|b|2", "3|~|3", "4|none|~"}},
      {"joins",
       kPeople,
       {input_of("SELECT id FROM p"),
        "DBJoin <sql>SELECT name FROM p WHERE id = ? + 1</sql><parameter><field><name>id</name></field></parameter>",
        kIntoT},
       {"1|b|~", "2|~|~"}},
      {"a query from a field",
       kPeople,
       {input_of("SELECT 'SELECT id FROM p WHERE id > 1' AS q"),
        "DynamicSQLRow <sql>SELECT id FROM p</sql><sql_fieldname>q</sql_fieldname>",
        kIntoT + "<specify_fields>Y</specify_fields><fields><field><column_name>id</column_name><stream_name>id</"
                 "stream_name></field></fields>"},
       {"2|~|~", "3|~|~"}},
      {"a script tells its counts",
       kPeople + kOldRows,
       {"ExecSQL <sql>DELETE FROM t; COMMIT;</sql><delete_field>id</delete_field>", kIntoT},
       {"2|~|~"}},
      {"a script for each row",
       kPeople,
       {input_of("SELECT 5 AS id, 'it''s' AS name"),
        "ExecSQL <execute_each_row>Y</execute_each_row><sql>INSERT INTO t VALUES (?, '?', NULL)</sql>"
        "<arguments><argument><name>id</name></argument><argument><name>name</name></argument></arguments>"},
       {"5|it's|~"}},
      {"a statement from a field",
       kPeople,
       {input_of("SELECT 'INSERT INTO t (id) VALUES (4)' AS q"), "ExecSQLRow <sql_field>q</sql_field>"},
       {"4|~|~"}},
      {"a function, and whether a table exists",
       kPeople,
       {input_of("SELECT 'p' AS name UNION ALL SELECT 'nil'"),
        "DBProc "
        "<procedure>length</procedure><lookup><arg><name>name</name><direction>IN</direction></arg></"
        "lookup><result><name>id</name><type>Integer</type></result>",
        "TableExists <tablenamefield>name</tablenamefield><resultfieldname>x</resultfieldname>", kIntoT},
       {"1|p|Y", "3|nil|N"}},
      {"a dimension",
       "CREATE TABLE p (id INTEGER, name VARCHAR(9), day DATE); INSERT INTO p VALUES (1, 'a', '2024-01-01'), (1, 'b', "
       "'2024-02-01'), (1, 'b', '2024-03-01');"
       "CREATE TABLE t (tk INTEGER, version INTEGER, id INTEGER, name VARCHAR(9), since DATE, upto DATE, latest "
       "CHAR(1))",
       {input_of("SELECT * FROM p ORDER BY day"),
        "DimensionLookup "
        "<table>t</table><update>Y</update><fields><key><name>id</name><lookup>id</lookup></key><date><name>day</"
        "name><from>since</from><to>upto</to></date>"
        "<field><name>name</name><lookup>name</lookup><update>Insert</update></field><field><lookup>latest</"
        "lookup><update>LastVersion</update></field>"
        "<return><name>tk</name><version>version</version><creation_method>tablemax</creation_method></return></"
        "fields>"},
       {"0|1|~|~|~|~|~", "1|1|1|a|1900-01-01|2024-02-01|N", "2|2|1|b|2024-02-01|2199-12-31|Y"}},
      {"a combination replaces its fields",
       kPeople + "CREATE TABLE u (id INTEGER, name VARCHAR(9)); INSERT INTO u VALUES (7, 'b')",
       {input_of("SELECT name FROM p ORDER BY id"),
        "CombinationLookup "
        "<table>u</table><replace>Y</replace><fields><key><name>name</name><lookup>name</lookup></"
        "key><return><name>id</name></return></fields>",
        kIntoT},
       {"7|~|~", "8|~|~", "9|~|~"}}};
}

TEST_P(Conformance, KettlesStepsOnTables) {
  if (!GetParam().name.ends_with("fast")) GTEST_SKIP() << "the operators are tested on each path";
  for (const KettleCase& test : kettle_cases()) {
    SCOPED_TRACE(test.name);
    sql("DROP TABLE IF EXISTS p; DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS u;" + test.tables);
    EXPECT_THAT(run(kettle_step(folder.write("test.ktr", transformation_of(test.steps)))), Succeeds());
    EXPECT_THAT(all(), ::testing::UnorderedElementsAreArray(test.expected));
  }
}

TEST_P(Conformance, KettleTakesKeysFromTheDatabase) {
  if (standard()) GTEST_SKIP() << "standard SQL has no way to ask";
  const std::string generated = pick("INTEGER", "SERIAL", "INTEGER AUTO_INCREMENT") + " PRIMARY KEY";
  sql(kPeople +
      fmt::format("CREATE TABLE u (k {0}, name VARCHAR(9)); CREATE TABLE v (x {0}, name VARCHAR(9))", generated));
  if (!on("sqlite")) sql("CREATE SEQUENCE numbers START WITH 50");
  Lines steps{input_of("SELECT name FROM p ORDER BY id"),
              "TableOutput <table>u</table><return_keys>Y</return_keys><return_field>id</return_field>",
              "CombinationLookup "
              "<table>v</table><fields><key><name>name</name><lookup>name</lookup></key><return><name>x</"
              "name><creation_method>autoinc</creation_method></return></fields>",
              kIntoT};
  EXPECT_THAT(run(kettle_step(folder.write("test.ktr", transformation_of(steps)))), Succeeds());
  EXPECT_EQ(all(), (Lines{"1|a|1", "2|b|2", "3|~|3"}));
  steps = {steps[0], "Sequence <valuename>id</valuename><use_database>Y</use_database><seqname>numbers</seqname>",
           kIntoT + "<truncate>Y</truncate>"};
  const Ran ran = run(kettle_step(folder.write("test.ktr", transformation_of(steps))));
  if (on("sqlite")) {
    EXPECT_THAT(ran.summary(), HasSubstr("SQLite has no sequences"));
  } else {
    EXPECT_EQ(all(), (Lines{"50|a|~", "51|b|~", "52|~|~"})) << ran.summary();
  }
}

TEST_P(Conformance, KettleExampleSynchronizesATable) {
  add_connection("source", new_database());
  const auto on_source = [&](const std::string& text) {
    return run(flow_step(Json{{"sql", text}, {"connection", "source"}}.dump()));
  };
  const std::string columns = " (id INTEGER PRIMARY KEY, name VARCHAR(20), city VARCHAR(20));";
  sql("CREATE TABLE person_copy" + columns);
  ASSERT_THAT(
      on_source("CREATE TABLE person" + columns + "INSERT INTO person VALUES (1, '张三', '武汉'), (2, '李四', NULL)"),
      Succeeds());
  EXPECT_THAT(run(kettle_step(kKettleExamples / "table_sync.ktr")), Succeeds());
  ASSERT_THAT(on_source("INSERT INTO person VALUES (3, '王五', '北京'); UPDATE person SET city = '上海' WHERE id = 2"),
              Succeeds());
  EXPECT_THAT(run(kettle_step(kKettleExamples / "table_sync.kjb")), Succeeds());
  EXPECT_EQ(rows("SELECT * FROM person_copy ORDER BY id"), (Lines{"1|张三|武汉", "2|李四|上海", "3|王五|北京"}));
}

TEST_P(Conformance, KettleExampleCountsErrorsInLogs) {
  if (GetParam().name != "sqlite_fast") GTEST_SKIP() << "it uses no database";
  folder.write("logs/a.log", "start\r\nORA-00942: 表或视图不存在\r\nend\r\n");
  folder.write("logs/b.log", "ORA-1\n\nfine\nagain ORA-12541");
  const fs::path logs = folder.write("logs/other.txt", "ORA-1\n").parent_path();
  EXPECT_THAT(run(kettle_step(kKettleExamples / "count_errors.kjb", {{"FOLDER", logs.native()}})), Succeeds());
  EXPECT_EQ(read_file(logs / "errors.txt"), "errors\n3\n");
}

TEST_P(Conformance, KettleExampleExtractsInFullAndByDayWithAnErrorTable) {
  add_connection("source", new_database());
  const auto on_source = [&](const std::string& text) {
    return run(flow_step(Json{{"sql", text}, {"connection", "source"}}.dump()));
  };
  sql("CREATE TABLE charge (id INTEGER PRIMARY KEY, patient VARCHAR(3), fee DECIMAL(9,2), charged DATE);"
      "INSERT INTO charge (id) VALUES (99);"
      "CREATE TABLE ggpt_err (errornum VARCHAR(9), errordesc VARCHAR(900), errorname VARCHAR(99), errorcode "
      "VARCHAR(99), tablename VARCHAR(99))");
  ASSERT_THAT(on_source("CREATE TABLE charge (id INTEGER, patient VARCHAR(20), fee DECIMAL(9,2), charged DATE);"
                        "INSERT INTO charge VALUES (1, '张三', 12.55, '2024-05-30'), (2, 'too long', 1, '2024-05-31')"),
              Succeeds());
  EXPECT_THAT(run(kettle_step(kKettleExamples / "hust_all_ggpt.kjb")), Succeeds());
  ASSERT_THAT(on_source("INSERT INTO charge VALUES (3, '李四', 8.25, '2024-06-01'), (1, '王五', 2, '2024-06-01')"),
              Succeeds());
  EXPECT_THAT(run(kettle_step(kKettleExamples / "hust_add_ggpt.kjb")), Succeeds());
  EXPECT_EQ(rows("SELECT * FROM charge ORDER BY id"), (Lines{"1|张三|12.55|2024-05-30", "3|李四|8.25|2024-06-01"}));
  EXPECT_THAT(rows("SELECT errornum, errorname, errorcode, tablename FROM ggpt_err WHERE errordesc <> ''"),
              ::testing::UnorderedElementsAre("1|patient|TOP001|charge", "1|~|TOP001|charge"));
}

}  // namespace
}  // namespace etl::test
