#include "base/text.hpp"
#include "conformance.hpp"
#include "derive/facts.hpp"

namespace etl::test {
namespace {

// "target.column <- source source", with ? for what is unknown.
Lines maps_of(const Ran& ran) {
  EXPECT_EQ(ran.outcome, StepOutcome::Done) << ran.message;
  Lines lines;
  for (const lineage::Write& write : lineage::derive_mapping(ran.facts, nullptr).writes) {
    if (!write.unknown.empty()) lines.push_back(write.target + " ? " + write.unknown);
    for (const lineage::Rule& rule : write.rules) {
      std::string& line = lines.emplace_back(write.target + "." + rule.column + " <-");
      for (const lineage::ColumnRef& source : rule.sources) line += " " + source.label();
      if (!rule.unknown.empty()) line += " ? " + rule.unknown;
    }
  }
  return lines;
}

TEST_P(Conformance, LineageResolvesStarsAndViewsByTheCatalogue) {
  sql("CREATE TABLE s (id INTEGER, a INTEGER, b INTEGER); CREATE TABLE t (k INTEGER, n INTEGER);"
      "CREATE VIEW v AS SELECT id, a + b AS total FROM s");
  const char* step = R"({"plugin": "sql", "sql": "INSERT INTO t SELECT * FROM v WHERE id <> ${TXDATE:YYYYMMDD}"})";
  const Ran first = run(step);
  // Standard ODBC does not tell a view's definition.
  EXPECT_EQ(maps_of(first), standard()
                                ? (Lines{"t.k <- v.id", "t.n <- v.total"})
                                : (Lines{"v.id <- s.id", "v.total <- s.a s.b", "t.k <- s.id", "t.n <- s.a s.b"}));
  ++key.date;
  EXPECT_EQ(run(step).facts["fingerprint"], first.facts["fingerprint"]);
  sql("ALTER TABLE t ADD m INTEGER");
  EXPECT_NE(run(R"({"plugin": "sql", "sql": "INSERT INTO t (k) SELECT id FROM s"})").facts["objects"]["t"],
            first.facts["objects"]["t"]);
}

TEST_P(Conformance, LineageFollowsLoadsCopiesAndExports) {
  add_connection("source", new_database());
  const auto source = data::connect(read_connection_settings(
      Json::parse(read_file(home.settings_file()))["connections"]["source"], "source", home.root()));
  source->execute("CREATE TABLE far (id INTEGER, v INTEGER)");
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  EXPECT_EQ(maps_of(run(R"({"plugin": "load", "table": "t", "header": true, "rename": {"Value": "v"}})",
                        {"Value|ID\n1|2\n"})),
            (Lines{"t.id <- file:src.id", "t.v <- file:src.value"}));
  EXPECT_EQ(maps_of(run(R"({"plugin": "copy", "from_connection": "source", "from_table": "far", "table": "t"})")),
            (Lines{"t.id <- source:far.id", "t.v <- source:far.v"}));
  EXPECT_EQ(
      maps_of(
          run(R"({"plugin": "export", "query": "SELECT id + v AS n FROM t", "folder": "out", "data_file": "n.dat"})")),
      Lines{"file:out/n.dat.n <- t.id t.v"});
}

}  // namespace
}  // namespace etl::test
