// Two homes live through the same dates side by side. In one, all goes well. docs/testing.md has the full size.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <future>
#include <set>
#include <thread>

#include "soak/suite/soak_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::ThrowsMessage;

// A sanitizer holds on to freed memory.
#ifdef ETL_SANITIZED
constexpr bool kMemoryIsTheProgramsOwn = false;
#else
constexpr bool kMemoryIsTheProgramsOwn = true;
#endif

using Contents = std::map<std::string, std::multiset<std::string>>;

// Every row of the site's own tables, each exported file, and the dates that each job has done, skipped or left stale.
Contents contents_of(const LiveSite& site) {
  Contents contents;
  const Database warehouse(site.home().warehouse_file(), Database::Access::Write);
  for (Query table = warehouse.query(
           "SELECT t.name, group_concat('quote(' || c.name || ')', ' || ''|'' || ') FROM sqlite_schema t, "
           "pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT GLOB 'etl_*' GROUP BY 1");
       table.next();) {
    std::multiset<std::string>& rows = contents[table.text(0)];
    for (Query row = warehouse.query(fmt::format("SELECT {} FROM {}", table.text(1), table.text(0))); row.next();)
      rows.insert(row.text(0));
  }
  for (const fs::directory_entry& file : fs::directory_iterator(site.scratch().path() / "out"))
    contents["exports"].insert(file.path().filename().native() + ": " + read_file(file));
  const Database store(site.home().store_file(), Database::Access::Read);
  for (Query job = store.query("SELECT format('%s %s %s %s', name, hex(done), hex(skipped), hex(stale)) FROM jobs");
       job.next();)
    contents["jobs"].insert(job.text(0));
  return contents;
}

// For each table that differs, the first row that only one of them has.
std::vector<std::string> differences(const Contents& one, Contents other) {
  std::vector<std::string> found;
  for (const auto& [table, rows] : one) {
    std::vector<std::string> odd;
    std::ranges::set_symmetric_difference(rows, other[table], std::back_inserter(odd));
    if (!odd.empty()) found.push_back(fmt::format("{}: {} (of {})", table, odd[0], odd.size()));
  }
  return found;
}

std::vector<std::string> growing(std::span<const Gauges> samples, bool print = false) {
  std::vector<std::string> names;
  for (const auto& [name, trend] : trends(samples)) {
    if (print && trend.late > 0) fmt::print("  {:<32}{:>9}{:>9}\n", name, trend.early, trend.late);
    if (trend.grows && (kMemoryIsTheProgramsOwn || !name.starts_with("memory"))) names.push_back(name);
  }
  return names;
}

void expect_flat(const SoakSite& played, const SoakSize& size, int daemons_started) {
  EXPECT_THAT(growing(std::span(played.daemon_samples).subspan(daemons_started + size.nights_to_fill()), true),
              IsEmpty());
  std::vector<std::string> in_home = growing(std::span(played.home_samples).subspan(size.nights_to_fill()), true);
  // These are kept for good.
  for (const char* table : {"rows audit", "rows versions", "rows definitions"}) std::erase(in_home, table);
  // Sent alerts stay for 30 days, whatever the retention.
  if (size.nights_to_fill() < 30) std::erase(in_home, "rows outbox");
  EXPECT_THAT(in_home, IsEmpty());
}

Millis median(std::span<Millis> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void print_story(const char* title, const SoakSite& played) {
  fmt::print("{}\n", title);
  for (const auto* counts : {&played.tally, &played.senders.mishaps(), &played.night_operator.actions()}) {
    for (const auto& [what, count] : *counts) fmt::print("  {:<32}{:>9}\n", what, count);
  }
  std::vector<Millis> lengths = played.night_lengths;
  const std::size_t third = lengths.size() / 3;
  fmt::print("  {:<32}{:>9}{:>9}\n", "", "early", "late");
  fmt::print("  {:<32}{:>9}{:>9}\n", "median ms a night", median(std::span(lengths).first(third)),
             median(std::span(lengths).last(third)));
}

// What the senders' files alone say of the result, so that the two homes cannot be wrong alike.
void expect_every_date_loaded(const Contents& contents, const SoakSize& size) {
  for (int area = 0; area < size.areas(); ++area) {
    const auto rows = [&](const char* table) { return std::ssize(contents.at(table + std::to_string(area))); };
    EXPECT_EQ(rows("payments"), size.dates * kPaymentsInFile);
    for (const char* table : {"standing", "balance", "ticks"}) EXPECT_EQ(rows(table), size.dates) << table;
    for (const char* table : {"weeks", "months"}) EXPECT_GT(rows(table), 0) << table;
  }
}

// Each check must notice the damage that it is there for.
void expect_checks_can_fail(SoakSite& played, const Estate& estate, const SoakSize& size, const Contents& wanted) {
  // Until cleaning sets in, these do grow.
  EXPECT_THAT(growing(std::span(played.home_samples).first(size.keep_logs())),
              IsSupersetOf({"rows runs", "rows attempts", "entries LOG"}));

  played.site.sql(
      "INSERT INTO ticks0 SELECT MAX(day) FROM ticks0; UPDATE accounts0 SET cents = cents + 1 WHERE id = 1");
  EXPECT_THAT(differences(wanted, contents_of(played.site)),
              testing::ElementsAre(HasSubstr("accounts0"), HasSubstr("ticks0")));

  const fs::path effects = played.site.scratch().path() / "effects" / size.last().iso();
  write_file(effects, read_file(effects) + "S0.TICK\n");
  EXPECT_THAT([&] { played.night_operator.check_effects(estate); }, ThrowsMessage<Error>(HasSubstr("2 times")));

  fs::remove_all(played.site.home().area(Area::Complete));
  EXPECT_THAT([&] { check_files_kept(played.site.home(), played.senders.sent(size.dates - 1, size.dates - 1)); },
              ThrowsMessage<Error>(HasSubstr("is lost")));
}

TEST(Soak, ADisturbedSiteStaysFlatAndEndsAsAnUndisturbedOne) {
  const SoakSize size;
  ASSERT_GE(size.dates, 21);
  const Estate estate(size);
  SoakSite calm(size, estate, false);
  SoakSite disturbed(size, estate, true);
  std::future<void> calm_played = std::async(std::launch::async, [&] { calm.play(); });
  disturbed.play();
  calm_played.get();

  print_story("Undisturbed", calm);
  expect_flat(calm, size, 0);
  print_story("Disturbed", disturbed);
  expect_flat(disturbed, size, size.daemons_spared_from());

  const Contents wanted = contents_of(calm.site);
  expect_every_date_loaded(wanted, size);
  EXPECT_THAT(differences(wanted, contents_of(disturbed.site)), IsEmpty());
  calm.night_operator.check_effects(estate);
  disturbed.night_operator.check_effects(estate);

  EXPECT_THAT(calm.night_operator.actions(), IsEmpty());
  for (const char* what : {"attempts interrupted", "attempts failed", "kills of etlmaster", "kills of etlslave"})
    EXPECT_GT(disturbed.tally[what], 0) << what;
  EXPECT_TRUE(disturbed.night_operator.actions().contains("stale runs redone"));
  expect_checks_can_fail(disturbed, estate, size, wanted);
}

TEST(SoakControl, AProcessThatLeaksIsSeenToGrow) {
  std::promise<void> over;
  const std::shared_future<void> end = over.get_future().share();
  std::vector<std::jthread> threads;
  std::vector<Fd> descriptors;
  std::vector<std::string> memory;
  std::vector<Gauges> samples(9);
  gauge_process(samples[0], "test", ::getpid());
  const auto leak = static_cast<std::size_t>(samples[0].at("memory-KB test") * 1024 / 10 + (1 << 20));
  for (Gauges& sample : samples) {
    threads.emplace_back([end] { end.wait(); });
    descriptors.push_back(open_file("/dev/null", O_RDONLY));
    memory.emplace_back(leak, 'x');
    gauge_process(sample, "test", ::getpid());
  }
  over.set_value();
  for (const auto& [name, trend] : trends(samples)) EXPECT_TRUE(trend.grows) << name;
  EXPECT_THAT(growing(std::vector(9, samples.back())), IsEmpty());
}

}  // namespace
}  // namespace etl::test
