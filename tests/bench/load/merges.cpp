// Each contender has a table of its own, and all get the same files of changes, a new one each round.

#include "base/date.hpp"
#include "site.hpp"

namespace etl::bench {
namespace {

class Merges {
 public:
  Merges(const Site& site, std::int64_t rows) : site_(site), rows_(rows), base_(site.sample(shape, "gbk", rows)) {
    for (int round = 0; round < kRounds; ++round) {
      const auto number = [&](std::int64_t line) { return changed_record(line, rows, round); };
      for (const char* encoding : {"gbk", "utf-8"})
        write_sample(shape, changes(round, encoding), encoding, rows / 10, round + 2, number);
    }
  }

  static std::string day(int round) { return (Date::parse("2024-06-02") + round).iso(); }

  // Starts with the same rows, and on SQLite the same page size, as ours.
  Contender by_hand(const std::string& name, const std::string& table,
                    const std::function<std::string(int round)>& sql) const {
    fill("peer", table);
    return {name, [this](int) { settle(); },
            [=, this](int round) {
              return site_.client(
                  fmt::format("BEGIN;\nCREATE TEMPORARY TABLE s AS SELECT {} FROM {} WHERE 1 = 0;\n{}{}{}\nCOMMIT;",
                              shape.each("{0}"), table, site_.import(shape, changes(round, site_.peer_encoding()), "s"),
                              site_.pick("", "ANALYZE s (cdr_id);\n", ""), sql(round)));
            },
            [=, this] { return site_.checksum("peer", shape, table); }};
  }

  void run(const std::string& mode, std::vector<Contender> contenders) const {
    fill(kDefaultConnection, "ours");
    contenders.push_back({"etlctl load", [this](int) { settle(); },
                          [&](int round) {
                            return site_.etlctl({"load", changes(round, "gbk"), "--table", "ours", "--encoding", "gbk",
                                                 "--mode", mode, "--key", "cdr_id", "--date", day(round)});
                          },
                          [this] { return site_.checksum(kDefaultConnection, shape, "ours"); }});
    compare(fmt::format("{}: {} changes into {} rows", mode, rows_ / 10, rows_), contenders);
  }

  Shape shape = call_records();
  bool history = false;

 private:
  fs::path changes(int round, const std::string& encoding) const {
    return site_.home() / fmt::format("changes-{}.{}", round, encoding);
  }

  void settle() const {
    if (site_.is("postgresql")) site_.connect()->execute("CHECKPOINT");
  }

  void fill(const std::string& connection, const std::string& table) const {
    site_.connect(connection)
        ->execute(shape.table(table, history ? ", start_date DATE, end_date DATE, PRIMARY KEY (cdr_id, start_date)"
                                             : ", PRIMARY KEY (cdr_id)"));
    site_.etlctl({"load", base_, "--table", table, "--encoding", "gbk", "--connection", connection, "--mode", "replace",
                  "--option",
                  history ? R"(values={"start_date": "2024-06-01", "end_date": "9999-12-31"})" : "values={}"});
    site_.connect(connection)->execute(site_.pick("ANALYZE ", "ANALYZE ", "ANALYZE TABLE ") + table);
  }

  const Site& site_;
  std::int64_t rows_;
  fs::path base_;
};

}  // namespace

void measure_upsert(const Site& site, std::int64_t rows) {
  const Merges merges(site, rows);
  const Shape& shape = merges.shape;
  std::string two_statements =
      (site.is("mariadb")
           ? fmt::format("UPDATE t JOIN s ON t.cdr_id = s.cdr_id SET {};\n", shape.each("t.{0} = s.{0}", ", ", 1))
           : fmt::format("UPDATE t SET {} FROM s WHERE t.cdr_id = s.cdr_id;\n", shape.each("{0} = s.{0}", ", ", 1))) +
      "INSERT INTO t SELECT * FROM s WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.cdr_id = s.cdr_id);";
  std::string one_statement =
      "INSERT INTO u SELECT * FROM s WHERE TRUE " +
      (site.is("mariadb") ? "ON DUPLICATE KEY UPDATE " + shape.each("u.{0} = s.{0}", ", ", 1)
                          : "ON CONFLICT (cdr_id) DO UPDATE SET " + shape.each("{0} = excluded.{0}", ", ", 1)) +
      ";";
  merges.run("upsert", {merges.by_hand("staging, UPDATE and INSERT", "t", [&](int) { return two_statements; }),
                        merges.by_hand("staging, native upsert", "u", [&](int) { return one_statement; })});
}

void measure_history(const Site& site, std::int64_t rows) {
  Merges merges(site, rows);
  merges.history = true;
  const std::string differs = merges.shape.each(
      site.pick("t.{0} IS NOT s.{0}", "t.{0} IS DISTINCT FROM s.{0}", "NOT t.{0} <=> s.{0}"), " OR ", 1);
  const auto sql = [&](int round) {
    return fmt::format(fmt::runtime(site.is("mariadb") ? "UPDATE t, s SET end_date = '{0}'"
                                                       : "UPDATE t SET end_date = '{0}' FROM s"),
                       Merges::day(round)) +
           fmt::format(
               " WHERE t.cdr_id = s.cdr_id AND end_date = '9999-12-31' AND ({});\nINSERT INTO t SELECT s.*, '{}', "
               "'9999-12-31' FROM s "
               "WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.cdr_id = s.cdr_id AND end_date = '9999-12-31');",
               differs, Merges::day(round));
  };
  merges.run("history", {merges.by_hand("staging, UPDATE and INSERT", "t", sql)});
}

}  // namespace etl::bench
