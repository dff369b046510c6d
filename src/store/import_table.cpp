#include "store/import_table.hpp"

#include "base/error.hpp"

namespace etl {

std::optional<Instant> time_of_import(const Database& store, const std::string& fingerprint) {
  Query row = store.query("SELECT at FROM imports WHERE fingerprint = ?", fingerprint);
  return row.next() ? std::optional(row.integer(0)) : std::nullopt;
}

void require_room_for_import(const Database& store, const std::set<std::string>& systems,
                             const std::set<std::string>& jobs) {
  for (Query row =
           store.query("SELECT name, system, first IS NOT NULL OR EXISTS (SELECT 1 FROM runs WHERE job_id = jobs.id), "
                       "EXISTS (SELECT 1 FROM definitions d WHERE kind = 'job' AND d.name = jobs.name AND retired IS "
                       "NULL) FROM jobs");
       row.next();) {
    const std::string name = row.text(0);
    if (jobs.contains(name) && row.integer(2) != 0) {
      fail(
          "{} already has runs here, which did not come from the repository as it is now; if they were a rehearsal, "
          "stop the daemons, remove var/store.db*, run `etlctl init` and import again",
          name);
    }
    if (!jobs.contains(name) && systems.contains(row.text(1)) && row.integer(3) != 0)
      fail("{} is not in the repository, so importing its system would remove it; do that first", name);
  }
}

}  // namespace etl
