#include "base/time.hpp"
#include "formats/file_source.hpp"
#include "rows/converter.hpp"
#include "site.hpp"
#include "warehouse/table.hpp"

namespace etl::bench {
namespace {

// `indexed` is the column of the secondary index; without one the table has no key either.
std::vector<std::string> ddl(const Shape& shape, const std::string& table, const std::string& indexed) {
  if (indexed.empty()) return {shape.table(table)};
  return {shape.table(table, ", PRIMARY KEY (cdr_id)"),
          fmt::format("CREATE INDEX {0}_{1} ON {0} ({1})", table, indexed)};
}

Contender our_load(const Site& site, const Shape& shape, const fs::path& file, const std::string& connection,
                   const std::string& indexed = {}) {
  return {"etlctl load", [=, &site](int) { site.reset(connection, "ours", ddl(shape, "ours", indexed)); },
          [=, &site](int) {
            return site.etlctl({"load", file, "--table", "ours", "--encoding", "gbk", "--connection", connection,
                                "--mode", indexed.empty() ? "append" : "replace"});
          },
          [=, &site] { return site.checksum(connection, shape, "ours"); }};
}

void against_client(const Site& site, const Shape& shape, std::int64_t rows, const std::string& indexed = {}) {
  const fs::path file = site.sample(shape, "gbk", rows);
  const fs::path twin = site.sample(shape, site.peer_encoding(), rows);
  compare(fmt::format("{}: {} rows, {} MB{}", shape.name, rows, fs::file_size(file) / 1'000'000,
                      indexed.empty() ? "" : ", with a key and an index on " + indexed),
          {{site.pick("sqlite3 .import", "psql \\copy", "LOAD DATA LOCAL"),
            [&](int) { site.reset("peer", "theirs", ddl(shape, "theirs", indexed)); },
            [&](int) { return site.client(site.import(shape, twin, "theirs")); },
            [&] { return site.checksum("peer", shape, "theirs"); }},
           our_load(site, shape, file, kDefaultConnection, indexed)});
}

// One prepared INSERT executed for each row, all in one transaction.
Cost row_at_a_time(const Site& site, const fs::path& file) {
  const Millis start = steady_clock();
  const auto connection = site.connect("generic");
  const data::Table table = data::describe_table(*connection, "theirs");
  data::FileSource source({{file}}, {.encoding = "gbk"});
  data::Converter converter(data::rules_by_position(table.columns), {});
  source.start(table.columns.size());
  connection->begin();
  const auto writer = connection->writer({table.sql, table.columns});
  data::TextRows rows;
  data::Batch batch;
  for (std::vector<data::Reject> rejects; source.next(rows, rejects);) {
    converter.convert(rows, "", batch);
    for (std::size_t row = 0; row < batch.rows; ++row) writer->write(batch, row, 1);
  }
  connection->commit();
  return {static_cast<double>(steady_clock() - start) / kSecond};
}

}  // namespace

void measure_load(const Site& site, std::int64_t rows) { against_client(site, call_records(), rows); }
void measure_indexed(const Site& site, std::int64_t rows) {
  for (const char* column : {"imsi", "caller"}) against_client(site, call_records(), rows, column);
}

void measure_shapes(const Site& site, std::int64_t rows) {
  against_client(site, narrow_records(), rows * 2);
  against_client(site, wide_records(), rows / 25);
  against_client(site, long_text_records(), rows / 100);
}

void measure_generic(const Site& site, std::int64_t rows) {
  if (site.is("sqlite")) fail("SQLite has no round trips to save; measure the generic path on a server");
  const Shape shape = call_records();
  const fs::path file = site.sample(shape, "gbk", rows / 20);
  compare(fmt::format("standard ODBC: {} call records", rows / 20),
          {{"a row at a time", [&](int) { site.reset("generic", "theirs", {shape.table("theirs")}); },
            [&](int) { return row_at_a_time(site, file); }, [&] { return site.checksum("generic", shape, "theirs"); }},
           our_load(site, shape, file, "generic")});
}

void measure_memory(const Site& site, std::int64_t rows) {
  const Shape shape = narrow_records();
  const fs::path file = site.sample(shape, "gbk", rows * 10);
  const auto report = [](const char* what, const Cost& cost) {
    fmt::print("  {:<8} {:6.1f} s  {:.0f} MB\n", what, cost.seconds, cost.megabytes);
  };
  fmt::print("{} narrow rows\n", rows * 10);
  site.reset("second", "original", {shape.table("original")});
  site.reset(kDefaultConnection, "copied", {shape.table("copied")});
  report("load", site.etlctl({"load", file, "--table", "original", "--encoding", "gbk", "--connection", "second"}));
  report("copy", site.step("copy", R"({"from_connection": "second", "from_table": "original", "table": "copied"})"));
  report("export",
         site.step("export", R"({"table": "copied", "folder": "out", "data_file": "all", "encoding": "gbk"})"));
  if (fs::file_size(site.home() / "out/all") != fs::file_size(file))
    fail("the export differs in size from the file that was loaded");
}

}  // namespace etl::bench
