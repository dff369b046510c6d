// A page of the job-by-date grid. A row's cells are one digit each: the Look's number.

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "master/console_board.hpp"
#include "master/console_views.hpp"

namespace etl {
namespace {

constexpr std::int64_t kMostDays = 92;
// With more jobs than this, systems start folded.
constexpr std::size_t kMostUnfolded = 200;

struct Row {
  JobId job = 0;  // for a system, its first
  std::string cells;
  int members = 0;  // only a system has any
  bool open = false;
};

// The columns in which a run was forced past its dependencies.
Json forced_columns(const Database& store, JobId id, Date first, Date last) {
  Json columns = Json::array();
  for (Query row =
           store.query("SELECT date FROM runs WHERE job_id = ? AND date BETWEEN ? AND ? AND progress ->> 'forced'", id,
                       first, last);
       row.next();) {
    columns.push_back(*row.date(0) - first);
  }
  return columns;
}

}  // namespace

Json console_grid(const Request& request) {
  const World& world = request.site.world();
  const Board board(request);
  const std::int64_t days = request.arguments.value("days", std::int64_t{31});
  if (days < 1 || days > kMostDays) throw UsageError(fmt::format("days goes from 1 to {}", kMostDays));
  const Date last = request.arguments.contains("to") ? request.date("to") : board.date();
  const Date first = std::max(kEarliestDate, last - static_cast<int>(days - 1));
  const std::size_t width = last - first + 1;
  const auto toggled = request.arguments.value("toggled", std::set<std::string>{});
  const std::vector<JobId> jobs = board.matching_jobs();

  std::vector<Row> rows;
  std::vector<std::array<int, kLooks>> tallies(width);
  std::size_t heading = 0;
  for (const JobId id : jobs) {
    const std::string& system = world.job(id).system;
    if (rows.empty() || world.job(rows[heading].job).system != system) {
      heading = rows.size();
      rows.push_back({id, std::string(width, '0'), 0, (jobs.size() <= kMostUnfolded) != toggled.contains(system)});
    }
    std::string cells(width, '0');
    for (std::size_t column = 0; column < width; ++column) {
      const auto look = static_cast<std::size_t>(board.look({id, first + static_cast<int>(column)}));
      ++tallies[column].at(look);
      cells[column] = static_cast<char>('0' + look);
      rows[heading].cells[column] = std::max(rows[heading].cells[column], cells[column]);
    }
    ++rows[heading].members;
    if (rows[heading].open) rows.push_back({id, std::move(cells)});
  }

  const auto [begin, end] = board.page(rows.size());
  Json page = Json::array();
  for (std::size_t i = begin; i < end; ++i) {
    const Row& row = rows[i];
    const Job& job = world.job(row.job);
    page.push_back(row.members > 0 ? Json{{"name", job.system}, {"members", row.members}, {"open", row.open}}
                                   : Json{{"name", job.name},
                                          {"forced", forced_columns(*request.site.store, row.job, first, last)}});
    page.back()["cells"] = row.cells;
  }
  return {{"date", board.date()}, {"first", first},  {"tallies", tallies},     {"jobs", jobs.size()},
          {"total", rows.size()}, {"offset", begin}, {"rows", std::move(page)}};
}

}  // namespace etl
