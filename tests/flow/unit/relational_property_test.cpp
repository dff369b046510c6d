// Seeded tables go through a flow and through SQLite, which must give the same rows in the same order.

#include <sqlite3.h>

#include <random>

#include "base/text.hpp"
#include "flow/support/flow_rig.hpp"

namespace etl::test {
namespace {

using Rows = std::vector<std::string>;

class Twin {
 public:
  explicit Twin(unsigned seed) : random_(seed) {
    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    database_.reset(opened);
    fill("a", "n", "k", "t", 150);
    fill("b", "m", "j", "u", 60);
  }

  // `steps` follow the table a, and may use b.
  void expect_same(const std::string& steps, const std::string& sql) {
    Json flow = Json::array({sources_["b"], sources_["a"]});
    for (const Json& step : Json::parse(steps)) flow.push_back(step);
    const Rows expected = query(sql);
    for (const Pace& pace : every_pace()) ASSERT_EQ(rig_.rows(flow, pace), expected) << steps << ", " << pace.name;
  }

  std::string condition(int depth = 0) {
    if (depth < 3 && pick(3) > 0) {
      return fmt::format("{}({} {} {})", pick(4) == 0 ? "not " : "", condition(depth + 1), pick(2) == 0 ? "and" : "or",
                         condition(depth + 1));
    }
    const Rows tests{"k > {}",
                     "k * 2 - n <= {}",
                     "k in ({}, 1, null)",
                     "k between -2 and {}",
                     "k % 3 = {} % 3",
                     "k is null",
                     "t < 'b'",
                     "t = ''",
                     "length(t) <> {}",
                     "coalesce(k, n) >= {}",
                     "abs(k) = {}",
                     "substr(t, 2, 1) = 'a'"};
    return fmt::format(fmt::runtime(tests[pick(static_cast<int>(tests.size()))]), pick(6));
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }

  // A serial number, a number and a text, both with repeats and NULLs.
  void fill(const char* table, const char* serial, const char* number, const char* text, int most) {
    const Rows pieces{"a", "b", "", "é", "0123456789012345678"};
    const int spread = 1 + pick(40);
    query(fmt::format("CREATE TABLE {} ({} INTEGER, {} INTEGER, {} TEXT)", table, serial, number, text));
    Json rows = Json::array();
    for (int row = 0, count = pick(most); row < count; ++row) {
      const Json key = pick(8) == 0 ? Json() : Json(pick(spread) - 3);
      const Json word = pick(8) == 0 ? Json() : Json(pieces[pick(5)] + pieces[pick(5)]);
      rows.push_back({row, key, word});
      query(fmt::format("INSERT INTO {} VALUES ({}, {}, {})", table, row, key.dump(),
                        word.is_null() ? "NULL" : "'" + word.get<std::string>() + "'"));
    }
    sources_[table] = {{"name", table},
                       {"rows", rows},
                       {"fields", {fmt::format("{} integer", serial), fmt::format("{} integer", number), text}}};
  }

  Rows query(const std::string& sql) {
    Rows rows;
    const auto add = [](void* list, int count, char** fields, char** /*names*/) {
      std::string& line = static_cast<Rows*>(list)->emplace_back();
      for (int i = 0; i < count; ++i) line.append(i == 0 ? "" : "|").append(fields[i] == nullptr ? "~" : fields[i]);
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(database_.get(), sql.c_str(), add, &rows, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database_.get());
    return rows;
  }

  std::mt19937 random_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  Json sources_;
  FlowRig rig_;
};

void for_seeds(const std::function<void(Twin&)>& test) {
  for (unsigned seed = 1; seed <= 25 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Twin twin(seed);
    test(twin);
  }
}

TEST(RelationalProperties, FiltersAgreeWithSqlite) {
  for_seeds([](Twin& twin) {
    for (int round = 0; round < 6; ++round) {
      const std::string condition = twin.condition();
      twin.expect_same(Json::array({{{"filter", condition}}}).dump(),
                       "SELECT * FROM a WHERE " + condition + " ORDER BY n");
    }
  });
}

TEST(RelationalProperties, SortsAgreeWithSqlite) {
  for_seeds([](Twin& twin) {
    twin.expect_same(R"([{"sort": ["t", "k desc"]}])", "SELECT * FROM a ORDER BY t, k DESC, n");
    twin.expect_same(R"([{"sort": ["k nulls last", "t desc nulls first"]}])",
                     "SELECT * FROM a ORDER BY k NULLS LAST, t DESC NULLS FIRST, n");
  });
}

TEST(RelationalProperties, GroupsAgreeWithSqlite) {
  for_seeds([](Twin& twin) {
    twin.expect_same(
        R"j([{"group": ["t"], "totals": ["c = count()", "s = sum(k)", "lo = min(k)", "d = count_distinct(k)", "l = last(n)"]}])j",
        "SELECT t, count(*), sum(k), min(k), count(DISTINCT k), max(n) FROM a GROUP BY t ORDER BY min(n)");
    twin.expect_same(
        R"j([{"sort": ["k"]}, {"group": ["k"], "adjacent": true, "totals": ["hi = max(t)", "c = count(t)"]}])j",
        "SELECT k, max(t), count(t) FROM a GROUP BY k ORDER BY k");
    twin.expect_same(
        R"j([{"sort": ["k"]}, {"group": ["k"], "adjacent": true, "keep_rows": true, "totals": ["s = sum(n)"]}])j",
        "SELECT *, sum(n) OVER (PARTITION BY k) FROM a ORDER BY k, n");
    twin.expect_same(R"([{"unique": ["k", "t"]}])", "SELECT min(n), k, t FROM a GROUP BY k, t ORDER BY 1");
  });
}

TEST(RelationalProperties, JoinsAgreeWithSqlite) {
  for_seeds([](Twin& twin) {
    for (const char* style : {"inner", "left", "right", "full"}) {
      const auto step = [&](const char* more) {
        return fmt::format(R"([{{"join": "{}", "with": "b", {}}}])", style, more);
      };
      const auto sql = [&](const char* on) {
        return fmt::format("SELECT * FROM a {} JOIN b ON {} ORDER BY n NULLS LAST, m", style, on);
      };
      twin.expect_same(step(R"("on": ["k"], "equals": ["j"])"), sql("k = j"));
      twin.expect_same(step(R"("on": ["t", "k"], "equals": ["u", "j"], "nulls_match": true)"),
                       sql("t IS u AND k IS j"));
      twin.expect_same(step(R"("on": ["t"], "equals": ["u"], "where": "k < j")"), sql("t = u AND k < j"));
    }
    twin.expect_same(R"([{"join": "semi", "with": "b", "on": ["k"], "equals": ["j"], "where": "t <> u"}])",
                     "SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE k = j AND t <> u) ORDER BY n");
    twin.expect_same(R"([{"join": "anti", "with": "b", "on": ["k"], "equals": ["j"]}])",
                     "SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE k = j) ORDER BY n");
    twin.expect_same(R"([{"lookup": ["u"], "with": "b", "on": ["k"], "equals": ["j"], "duplicates": "last"}])",
                     "SELECT *, (SELECT u FROM b WHERE k = j ORDER BY m DESC) FROM a ORDER BY n");
  });
}

}  // namespace
}  // namespace etl::test
