#include "wrapper.hpp"

#include "base/json.hpp"
#include "home/home.hpp"
#include "source_dir.hpp"

namespace etl::bench {
namespace {

constexpr const char* kTransform =
    "DELETE FROM fees WHERE tx_date = '2024-06-01';"
    "INSERT INTO fees SELECT '2024-06-01', city, call_type, COUNT(*), SUM(fee) FROM cdr GROUP BY city, call_type";
constexpr const char* kListing = "BIL_CDR_20240601.dir";

Cost run_wrapper(const Site& site) {
  const std::string tools = install_prefix() / "lib/etlauto/teradata";
  return timed({.argv = {"perl", ETL_SOURCE_DIR "/tests/teradata/scripts/cdr0100.pl", kListing},
                .environment = {{"AUTO_HOME", site.home()}, {"PATH", tools + ":/usr/bin:/bin"}}});
}

}  // namespace

void measure_wrapper(const Site& site, std::int64_t rows) {
  const Home home(site.home());
  const Shape shape = call_records();
  std::vector<std::string> load{"load", "--table", "cdr", "--mode", "replace"};
  for (const unsigned part : {1U, 2U}) {
    load.push_back(home.area(Area::Process) / fmt::format("cdr{}.dat", part));
    write_sample(shape, load.back(), "gbk", rows / 2, part, [&](std::int64_t line) { return 2 * line + part; });
  }
  write_file(home.area(Area::Process) / kListing, "cdr1.dat\ncdr2.dat\n");
  Json settings = Json::parse(read_file(home.settings_file()));
  settings["encoding"] = "gbk";
  write_file(home.settings_file(), dump_json(settings));
  run_program(
      {.argv = {install_prefix() / "bin/etlctl", "--home", site.home(), "logon", "write", "DW", "--user", "etl"}},
      "unused");

  const auto prepare = [&](int /*round*/) {
    // Or the sql step would find that it has run.
    site.connect()->execute("DROP TABLE IF EXISTS etl_ledger");
    site.reset(kDefaultConnection, "fees",
               {"CREATE TABLE fees (tx_date DATE, city VARCHAR(32), call_type CHAR(2), calls INT, fee DECIMAL(18,2))"});
    site.reset(kDefaultConnection, "cdr", {shape.table("cdr")});
  };
  const auto result = [&] {
    return site.checksum(kDefaultConnection, shape, "cdr") +
           site.connect()->value("SELECT SUM(calls) FROM fees").value();
  };
  // The results are read from the same tables, so each is taken as soon as its run ends.
  std::string wrapped;
  std::string native;
  const auto run_steps = [&](int /*round*/) {
    Cost cost = site.etlctl(load);
    cost.seconds += site.step("sql", dump_json({{"sql", kTransform}})).seconds;
    native = result();
    return cost;
  };
  const auto run_script = [&](int /*round*/) {
    const Cost cost = run_wrapper(site);
    wrapped = result();
    return cost;
  };
  compare(fmt::format("{} call records in two GBK files, loaded and summed", rows),
          {{"Perl, fastload and bteq", prepare, run_script, [&] { return wrapped; }},
           {"the steps load and sql", prepare, run_steps, [&] { return native; }}});
}

}  // namespace etl::bench
