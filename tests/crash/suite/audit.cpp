#include "crash/suite/audit.hpp"

#include <map>

#include "base/error.hpp"
#include "store/database.hpp"

namespace etl::test {
namespace {

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) paths.push_back(entry.path());
  }
  return paths;
}

std::vector<fs::path> places_of(const Home& home, const std::vector<SentFile>& files) {
  std::map<std::pair<std::string, std::string>, std::vector<fs::path>> found;
  for (const fs::path& path : files_under(home.root() / "DATA"))
    found[{path.filename(), read_file(path)}].push_back(path);
  std::vector<fs::path> places;
  for (const SentFile& file : files) {
    const std::vector<fs::path>& copies = found[{file.name, file.content}];
    if (copies.empty()) fail("the file {} is lost or changed", file.name);
    if (copies.size() > 1)
      fail("the file {} is in two folders: {}, {}", file.name, copies[0].native(), copies[1].native());
    places.push_back(copies[0]);
  }
  return places;
}

}  // namespace

std::vector<SentFile> make_delivery(const std::string& source, const std::string& date, const std::string& name,
                                    int first, int rows) {
  std::string content;
  for (int id = first; id < first + rows; ++id) content += std::to_string(id) + "\n";
  return {{name, content}, {"dir." + source + date, fmt::format("{} {} {}\n", name, content.size(), rows)}};
}

std::int64_t ask_store(const Home& home, const std::string& sql) {
  return Database(home.store_file(), Database::Access::Read).number(sql);
}

bool is_at_rest(const Home& home) try {
  return ask_store(home,
                   "SELECT NOT EXISTS (SELECT * FROM runs WHERE status IN ('waiting', 'running')) "
                   "AND NOT EXISTS (SELECT * FROM moves)") != 0;
} catch (const StoreError&) {
  return false;
}

void check_files_kept(const Home& home, const std::vector<SentFile>& files) { places_of(home, files); }

void check_files_at_rest(const Home& home, const std::vector<SentFile>& files) {
  const std::vector<fs::path> places = places_of(home, files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string& place = places[i].native();
    if (!place.starts_with(home.area(files[i].resting_place).native())) fail("a file is left at {}", place);
    const bool needs_reason = files[i].resting_place != Area::Complete && files[i].name.starts_with("dir.");
    if (needs_reason && read_file(place + ".reason").empty()) fail("{} has an empty reason", place);
  }
  for (const Area area : {Area::Receive, Area::Queue, Area::Process}) {
    for (const fs::path& path : files_under(home.area(area))) fail("a file is left at {}", path.native());
  }
}

void check_rows_once(const Home& home, const std::string& table, std::int64_t rows) {
  // As a writer, so that a transaction that was cut off is rolled back.
  const Database warehouse(home.warehouse_file(), Database::Access::Write);
  const std::int64_t all = warehouse.number("SELECT count(*) FROM " + table);
  const std::int64_t distinct = warehouse.number("SELECT count(DISTINCT id) FROM " + table + " WHERE id < ?", rows);
  if (distinct < rows) fail("rows are lost: {} has {} of {}", table, distinct, rows);
  if (all > rows) fail("rows are doubled: {} has {} for {}", table, all, rows);
}

void check_all_done(const Home& home) {
  const Database store(home.store_file(), Database::Access::Read);
  Query run = store.query(
      "SELECT name, date, status, message FROM runs JOIN jobs ON id = job_id WHERE status != 'done' "
      "ORDER BY status = 'waiting', date");
  if (run.next()) fail("{} for {} is left {}: {}", run.text(0), run.text(1), run.text(2), run.text(3));
  if (store.number("SELECT count(*) FROM attempts WHERE ended IS NULL") > 0) fail("an attempt is left running");
  Query verdict = store.query("PRAGMA integrity_check");
  if (verdict.next() && verdict.text(0) != "ok") fail("the store is damaged: {}", verdict.text(0));
}

}  // namespace etl::test
