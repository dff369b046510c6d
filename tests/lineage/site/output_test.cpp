#include "edge/rig/receivers.hpp"
#include "lineage_site.hpp"

namespace etl::test {
namespace {

TEST(MappingDocument, HasEveryPartAndKeepsUsersTextAsText) {
  LineageSite site;
  site.sql("CREATE TABLE s (a INT NOT NULL, b VARCHAR(9)); CREATE TABLE t (p INT)");
  const auto apply = [&](const std::string& value) {
    site.apply(shell_job("FIRST", "true") + "," +
               sql_job("A", "DELETE FROM t; INSERT INTO t SELECT " + value + " FROM s WHERE b < ${TOP}",
                       R"("after": "FIRST", "params": {"TOP": "007"}, "description": "<script>alert(1)</script>",)"));
  };
  apply("a");
  site.ctl({"apply", site.scratch().write(
                         "words.json", R"-({"system": "T", "descriptions": {"T.P": "=SUM(A1:A9)", "s": "话单"}})-")});
  site.up();
  for (const char* date : {"2024-06-01", "2024-06-02"}) {
    site.run_job("T.FIRST", date);
    ASSERT_EQ(site.wait("A", date), 0);
    apply("a + 1");
  }
  EXPECT_THAT(site.ctl({"mapping", "T.A"}),
              AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script")),
                    HasSubstr("<td>s</td><td>a</td><td>int</td><td>yes</td>"), HasSubstr("话单"),
                    HasSubstr("<td>t</td><td>replace</td><td>s</td><td>b &lt; '${TOP}'</td>"),
                    HasSubstr("<td>t.p</td><td>s.a</td><td>a + 1</td>"), HasSubstr("<td>after</td><td>T.FIRST</td>"),
                    HasSubstr("<td>TOP</td><td>007</td>"), HasSubstr("step 1: t.p is made differently")));
  EXPECT_THAT(site.ctl({"mapping", "T.FIRST"}),
              AllOf(HasSubstr("it runs a command"), HasSubstr("<td>before</td><td>T.A</td>")));
  EXPECT_THAT(site.ctl({"catalog", "话单"}), HasSubstr("s "));

  const fs::path book = site.scratch().path() / "a.xlsx";
  site.ctl({"mapping", "T.A", "--output", book});
  const Finished read =
      run_program({.argv = {"/usr/bin/python3", "-c", R"(import sys, zipfile, xml.etree.ElementTree as tree
book = zipfile.ZipFile(sys.argv[1])
sheets = [tree.fromstring(book.read(name)) for name in book.namelist() if name.startswith('xl/worksheets/')]
print(len(sheets), {cell.get('t') for sheet in sheets for cell in sheet.iterfind('.//{*}c') if len(cell)})
print(*tree.fromstring(book.read('xl/sharedStrings.xml')).itertext(), sep='|'))",
                            book},
                   .environment = {{"PYTHONUTF8", "1"}}});
  EXPECT_THAT(read.out, AllOf(testing::StartsWith("8 {'s'}\n"), HasSubstr("|=SUM(A1:A9)|"), HasSubstr("|007|"),
                              HasSubstr("|话单|")))
      << read.err;
}

TEST(Descriptions, AreCheckedAndLeaveTheSystemsJobsAlone) {
  const LineageSite site;
  site.apply(shell_job("A", "true"));
  const auto apply = [&](const char* text) {
    return site.try_ctl({"apply", site.scratch().write("words.json", text)});
  };
  EXPECT_THAT(apply(R"({"system": "t", "descriptions": {"s": "x"}})").out,
              HasSubstr("changed descriptions T\n1 change"));
  EXPECT_THAT(apply(R"({"system": "T", "descriptions": {"S": "x"}})").out, HasSubstr("0 changes"));
  EXPECT_THAT(apply(R"({"system": "T", "descriptions": {"s": "x", "S": "y"}})").err, HasSubstr("a second time"));
  EXPECT_THAT(apply(R"({"system": "T", "descriptions": {"s": 1}})").err,
              HasSubstr("must map TABLE or TABLE.COLUMN to a text"));
  EXPECT_THAT(apply(R"({"system": "T", "jobs": [], "descriptions": {}})").err, HasSubstr("a file of their own"));
  EXPECT_EQ(site.json({"jobs", "list"}).size(), 1U);
}

// Replaces what differs from run to run by its kind.
void steady(Json& value) {
  if (!value.is_structured()) return;
  for (Json& child : value) steady(child);
  if (value.contains("_producer")) {
    EXPECT_THAT(value["_producer"].get<std::string>(), testing::StartsWith("urn:etlauto:"));
    value["_schemaURL"] = value["_schemaURL"].get<std::string>().substr(sizeof "https://openlineage.io/spec/facets");
    value.erase("_producer");
  }
}

TEST(OpenLineage, AReceiverGetsEachRunsEventsInOrderEvenAfterAnOutage) {
  Receivers receivers;
  receivers.start();
  const fs::path refusal = receivers.folder.write("refuse", "");
  LineageSite site(fmt::format(
      R"({{"lineage": {{"openlineage": {{"url": "http://127.0.0.1:{}/api/v1/lineage", "namespace": "bank"}}}}}})",
      receivers.hook_port.number));
  site.sql("CREATE TABLE s (a INT, b INT); INSERT INTO s VALUES (1, 1); CREATE TABLE t (p INT, q TEXT)");
  site.apply(sql_job("A", "INSERT INTO t SELECT a * 2, 'x' FROM s WHERE b > 0") + "," +
             shell_job("B", "exit 3", R"("after": "A",)"));
  site.up();
  site.run_job("T.A");
  ASSERT_EQ(site.wait("B", kDate), 1);
  ASSERT_TRUE(eventually([&] { return !site.json({"alerts", "list"})[0]["problem"].is_null(); }));
  fs::remove(refusal);
  ASSERT_TRUE(eventually([&] { return receivers.hooks().size() >= 4; }));

  Json events = receivers.hooks();
  std::vector<std::string> kinds;
  for (const Json& event : events) {
    kinds.push_back(event["job"]["name"].get<std::string>() + " " + event["eventType"].get<std::string>());
    EXPECT_THAT(event["eventTime"].get<std::string>(), testing::MatchesRegex("[0-9-]{10}T[0-9:]{8}\\.[0-9]{3}Z"));
    EXPECT_THAT(event["run"]["runId"].get<std::string>(),
                testing::MatchesRegex("[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}"));
  }
  ASSERT_THAT(kinds, ElementsAre("T.A START", "T.A COMPLETE", "T.B START", "T.B FAIL"));
  EXPECT_EQ(events[0]["run"]["runId"], events[1]["run"]["runId"]);
  EXPECT_NE(events[1]["run"]["runId"], events[2]["run"]["runId"]);
  EXPECT_THAT(events[3]["run"]["facets"]["errorMessage"]["message"].get<std::string>(), HasSubstr("code 3"));
  Json& complete = events[1];
  steady(complete);
  for (const char* key : {"eventTime", "key", "producer"}) EXPECT_EQ(complete.erase(key), 1U);
  complete["run"].erase("runId");
  EXPECT_EQ(complete, Json::parse(R"({"path": "/api/v1/lineage", "eventType": "COMPLETE",
    "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
    "job": {"namespace": "bank", "name": "T.A"},
    "run": {"facets": {"nominalTime": {"_schemaURL": "1-0-1/NominalTimeRunFacet.json#/$defs/NominalTimeRunFacet",
                                       "nominalStartTime": "2024-06-03T00:00:00Z"}}},
    "inputs": [{"namespace": "bank://warehouse", "name": "s", "facets": {"schema": {
      "_schemaURL": "1-2-0/SchemaDatasetFacet.json#/$defs/SchemaDatasetFacet",
      "fields": [{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]}}}],
    "outputs": [{"namespace": "bank://warehouse", "name": "t",
      "outputFacets": {"outputStatistics": {"rowCount": 1,
        "_schemaURL": "1-0-2/OutputStatisticsOutputDatasetFacet.json#/$defs/OutputStatisticsOutputDatasetFacet"}},
      "facets": {
        "schema": {"_schemaURL": "1-2-0/SchemaDatasetFacet.json#/$defs/SchemaDatasetFacet",
          "fields": [{"name": "p", "type": "int"}, {"name": "q", "type": "text"}]},
        "columnLineage": {"_schemaURL": "1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet",
          "fields": {
            "p": {"inputFields": [{"namespace": "bank://warehouse", "name": "s", "field": "a",
              "transformations": [{"type": "DIRECT", "subtype": "TRANSFORMATION", "description": "a * 2"}]}]},
            "q": {"inputFields": []}},
          "dataset": [{"namespace": "bank://warehouse", "name": "s", "field": "b",
            "transformations": [{"type": "INDIRECT", "subtype": "FILTER"}]}]}}}]})"));
}

}  // namespace
}  // namespace etl::test
