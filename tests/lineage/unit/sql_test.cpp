#include <fmt/core.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <random>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "derive/facts.hpp"
#include "source_dir.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::lineage {
namespace {

using testing::HasSubstr;

struct SqlCase {
  std::string name;
  std::string dialect = "postgresql";
  std::string sql;
  std::vector<std::string> writes;
  std::vector<std::string> details;
};

std::vector<SqlCase> read_cases() {
  std::vector<SqlCase> cases;
  bool in_sql = false;
  const std::string text = read_file(fs::path(ETL_SOURCE_DIR) / "tests/lineage/sql_cases.txt");
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("== ")) {
      SqlCase& added = cases.emplace_back(SqlCase{.name = std::string(line.substr(3))});
      if (line.ends_with(']')) added.dialect = line.substr(line.find('[') + 1, line.size() - line.find('[') - 2);
      in_sql = true;
    } else if (line == "-- gives") {
      in_sql = false;
    } else if (in_sql) {
      cases.back().sql.append(line) += '\n';
    } else if (!cases.empty() && !line.empty()) {
      (line[0] == '|' ? cases.back().details : cases.back().writes).emplace_back(line);
    }
  }
  return cases;
}

Json facts_of(const std::vector<std::string>& statements, const std::string& dialect = "postgresql") {
  Json facts{{"dialects", {{"warehouse", dialect}}}, {"actions", Json::array()}};
  const auto add = [&](const char* name, const char* columns, const std::string& definition = "") {
    DataObject object{.name = name, .kind = definition.empty() ? "table" : "view", .definition = definition};
    for (const std::string_view column : split_words(columns))
      object.columns.push_back({.name = std::string(column), .generated = column == "made"});
    facts["objects"][name] = object;
  };
  add("s", "id a b c");
  add("u", "id x y");
  add("d", "k label");
  add("t", "id p q");
  add("t2", "id p q");
  add("dw.f", "id m");
  add("g", "id p made");
  add("v", "id total", "SELECT id, a + b AS total FROM s WHERE c > 0");
  add("vv", "id twice", "CREATE VIEW vv AS SELECT id, total * 2 AS twice FROM v");
  add("odd", "id", "SELECT id FROM s CONNECT BY a = b");
  facts["objects"]["public.s"] = facts["objects"]["s"];
  for (const std::string& sql : statements) facts["actions"].push_back({{"sql", sql}, {"connection", "warehouse"}});
  return facts;
}

std::vector<std::string> statements_of(const SqlCase& given) {
  std::vector<std::string> statements;
  for (data::Script script(given.sql, {data::find_dialect(given.dialect), [] { return true; }});
       const auto each = script.next();)
    statements.emplace_back(each->text);
  return statements;
}

std::string labels_of(const std::set<ColumnRef>& columns) {
  std::string text;
  for (const ColumnRef& column : columns) text += " " + column.label();
  return text;
}

std::string outline_of(const Write& write) {
  std::vector<std::string> parts;
  parts.reserve(write.rules.size() + 1);
  for (const Rule& rule : write.rules)
    parts.push_back(rule.column + " <-" + labels_of(rule.sources) + (rule.unknown.empty() ? "" : " ?"));
  if (!write.rows.deciding.empty()) parts.push_back("rows <-" + labels_of(write.rows.deciding));
  const std::string head = (write.mode.empty() ? "reads" : write.mode) + " " + write.target;
  return std::string(trim(fmt::format("{}{}: {}", trim(head), write.unknown.empty() ? "" : " ?", join(parts, "; "))));
}

std::string details_of(const Write& write) {
  std::string text =
      "| " + write.unknown.substr(write.unknown.rfind(": ") == std::string::npos ? 0 : write.unknown.rfind(": ") + 2);
  for (const Rule& rule : write.rules) {
    text += fmt::format(" | {0} = {1} | {0} via {2}", rule.column, rule.expression, join(rule.via, ", "));
    for (const Lookup& lookup : rule.lookups) {
      for (const auto& [given, own] : lookup.keys)
        text += fmt::format(" | {} looks up {} by {} = {}", rule.column, lookup.table, given.label(), own.label());
    }
  }
  return text + fmt::format(" | where {} | join {} | reads {} |\n", join(write.rows.filters, ", "),
                            join(write.rows.joins, ", "),
                            join({write.rows.reads.begin(), write.rows.reads.end()}, " "));
}

TEST(SqlLineage, EachStatementHasItsExpectedMaps) {
  const std::vector<SqlCase> cases = read_cases();
  ASSERT_GE(cases.size(), 60U);
  for (const SqlCase& each : cases) {
    std::vector<std::string> writes;
    std::string details;
    for (const Write& write : derive_mapping(facts_of(statements_of(each), each.dialect), nullptr).writes) {
      writes.push_back(outline_of(write));
      details += details_of(write);
    }
    EXPECT_EQ(join(writes, "\n"), join(each.writes, "\n")) << each.name << "\n" << details;
    for (const std::string& detail : each.details) EXPECT_THAT(details, HasSubstr(detail)) << each.name;
  }
}

// A column with no sources must be a constant that the statement states, or say that it is unknown.
TEST(SqlLineage, DamagedStatementsNeverGiveAColumnFromNowhere) {
  std::mt19937 random(8);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const SqlCase& each : read_cases()) {
    for (int round = 0; round < 10; ++round) {
      std::vector<std::string> statements = statements_of(each);
      std::string& sql = statements[random() % statements.size()];
      const std::size_t at = random() % sql.size();
      round % 2 == 0 ? sql.erase(at, random() % 30) : sql.insert(at, sql.substr(random() % sql.size(), random() % 12));
      for (const Write& write : derive_mapping(facts_of(statements, each.dialect), nullptr).writes) {
        for (const Rule& rule : write.rules)
          EXPECT_FALSE(rule.sources.empty() && rule.expression.empty() && rule.via.empty() && rule.unknown.empty())
              << sql;
      }
    }
  }
}

TEST(SqlLineage, ACrashOfTheParserGivesUnknown) {
  std::string sum = "a";
  for (int i = 0; i < 200'000; ++i) sum += "+a";
  std::signal(SIGSEGV, SIG_DFL);  // past a sanitizer's handler
  const Mapping crashed =
      derive_in_isolation(dump_json(facts_of({"INSERT INTO t (p) SELECT " + sum + " FROM s"})), nullptr);
  ASSERT_EQ(crashed.writes.size(), 1U);
  EXPECT_THAT(crashed.writes[0].unknown, HasSubstr("the analysis of its SQL"));
  const Mapping next = derive_in_isolation(dump_json(facts_of({"INSERT INTO t (p) SELECT a FROM s"})), nullptr);
  EXPECT_EQ(outline_of(next.writes.at(0)), "append t: p <- s.a");
}

TEST(SqlLineage, ATableThatIsGoneHasTheColumnsThatEarlierRunsSaw) {
  const auto remembered = [](const std::string& name) { return std::vector<Attribute>(name == "gone" ? 1 : 0, {"z"}); };
  const Mapping mapping = derive_mapping(facts_of({"INSERT INTO t SELECT * FROM gone", "DROP TABLE gone"}), remembered);
  EXPECT_EQ(outline_of(mapping.writes.at(0)), "append t: id <- gone.z");
}

}  // namespace
}  // namespace etl::lineage
