#include "lineage_site.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

TEST(FlowLineage, FollowsFieldsFromADeliveryThroughExpressionsAndLookups) {
  LineageSite site;
  site.sql(
      "CREATE TABLE rates (zone TEXT, price INT); INSERT INTO rates VALUES ('a', 2); CREATE TABLE fees (id INT, fee "
      "INT, day DATE)");
  site.apply(R"({"name": "RATE", "source": "CDR", "steps": [{"plugin": "flow", "steps": [
      {"read": true, "fields": ["id integer", "zone", "units integer"]},
      {"filter": "units > 0"},
      {"lookup_table": "rates", "key": "zone", "take": "price"},
      {"select": ["id", "fee = units * price", "day = ${TXDATE}"]},
      {"write_table": "fees"}]}]})");
  site.up();
  site.deliver("CDR", "2024-06-01", "a.dat", "1|a|3\n");
  site.deliver("CDR", "2024-06-02", "b.dat", "2|a|4\n");
  ASSERT_EQ(site.wait("RATE", "2024-06-02"), 0);
  EXPECT_THAT(site.ctl({"lineage", "fees.fee"}),
              AllOf(HasSubstr("units * price"), HasSubstr("looked up in rates"), HasSubstr("where units > 0"),
                    HasSubstr("file:cdr.units: in the delivered file"), HasSubstr("rates.price: unknown")));
  EXPECT_THAT(site.reached({"fees.id"}), ElementsAre("file:cdr.id"));
  EXPECT_THAT(site.stored("SELECT count(*) FROM lineage_versions"), ElementsAre("1"));
}

TEST(FlowLineage, FollowsAKettleTransformationAcrossConnections) {
  const TempFolder other;
  LineageSite site(fmt::format(R"({{"connections": {{"source": {{"odbc": "Driver=SQLite3;Database={}/other.db"}}}}}})",
                               other.path().native()));
  site.ctl({"sql", "CREATE TABLE person (id INT, name TEXT, city TEXT); INSERT INTO person VALUES (1, 'a', 'b')",
            "--connection", "source"});
  site.sql("CREATE TABLE person_copy (id INT, name TEXT, city TEXT)");
  fs::copy_file(fs::path(ETL_SOURCE_DIR) / "tests/data/conformance/kettle/table_sync.ktr",
                site.scratch().path() / "sync.ktr");
  site.apply(R"({"name": "SYNC", "steps": [{"plugin": "flow", "file": "sync.ktr"}]})");
  site.up();
  site.run_job("T.SYNC");
  EXPECT_THAT(site.reached({"person_copy.city"}), ElementsAre("source:person.city"));
  EXPECT_THAT(site.reached({"person.name", "--downstream"}), ElementsAre("person_copy.name"));
  EXPECT_THAT(site.json({"lint"})["unknown"], IsEmpty());
}

}  // namespace
}  // namespace etl::test
