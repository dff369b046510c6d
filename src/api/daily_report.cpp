#include "api/daily_report.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace etl {
namespace {

constexpr int kMostLines = 200;

// Each row is one column of text.
std::string section(std::string_view heading, Query&& rows) {
  std::string lines;
  int count = 0;
  while (rows.next()) {
    if (++count > kMostLines) continue;
    lines += "  " + printable(rows.text(0)) + "\n";
  }
  if (count > kMostLines) lines += fmt::format("  and {} more\n", count - kMostLines);
  return fmt::format("\n{}\n{}", heading, count == 0 ? "  none\n" : lines);
}

// Rows are numbered in the order of time, so this reads only the recent ones.
std::int64_t last_before(const Database& store, std::string_view table, std::string_view column, Instant time) {
  return store.number(fmt::format("SELECT id FROM {} WHERE {} < ? ORDER BY id DESC LIMIT 1", table, column), time);
}

}  // namespace

std::string daily_report(const Reports& reports, Instant since, Instant until) {
  const Database& store = reports.store();
  const std::string visible = reports.visible("j.system");
  const auto unfinished = [&](const char* status) {
    return store.query(
        fmt::format("SELECT j.name || ' for ' || r.date || iif(r.message = '', '', ': ' || r.message) FROM runs r "
                    "INDEXED BY runs_unfinished CROSS JOIN jobs j ON j.id = r.job_id WHERE r.status IN ('waiting', "
                    "'running', 'failed') AND r.status = ? AND {} ORDER BY r.date, j.name",
                    visible),
        status);
  };
  const auto deliveries = [&](std::string_view line, std::string_view condition) {
    return store.query(fmt::format("SELECT {} FROM deliveries d WHERE d.id > ? AND d.received <= ? AND d.set_aside {} "
                                   "AND {} ORDER BY d.id",
                                   line, condition, reports.visible("d.system")),
                       last_before(store, "deliveries", "received", since), until);
  };

  std::string text = fmt::format("From {} to {}\n", reports.zone().format(since), reports.zone().format(until));
  text += section(
      "Attempts started, by system",
      store.query(
          fmt::format("SELECT format('%s: %d done, %d failed, %d running', j.system, total(a.outcome = 'done'), "
                      "total(a.outcome != 'done'), total(a.outcome IS NULL)) FROM attempts a CROSS JOIN jobs j "
                      "ON j.id = a.job_id WHERE a.id > ? AND a.started <= ? AND {} GROUP BY j.system",
                      visible),
          last_before(store, "attempts", "started", since), until));
  text += section("Runs that are failed", unfinished("failed"));
  text += section("Runs that wait", unfinished("waiting"));
  const std::int64_t earlier = last_before(store, "events", "at", since);
  const auto verdicts = [&](const char* kind) {
    return store.query(fmt::format("SELECT e.message FROM events e LEFT JOIN jobs j ON j.id = e.job_id WHERE e.id > ? "
                                   "AND e.at <= ? AND e.kind = ? AND {} ORDER BY e.id",
                                   reports.visible("coalesce(j.system, '')")),
                       earlier, until, kind);
  };
  if (verdicts("precheck_failed").next() || verdicts("precheck_passed").next()) {
    text += section("Deliveries that failed the pre-check", verdicts("precheck_failed"));
    text += section("Deliveries that passed the pre-check", verdicts("precheck_passed"));
  }
  text += section("Deliveries set aside",
                  deliveries("d.control || ' in ' || d.set_aside || ': ' || d.reason", "IS NOT NULL"));
  text +=
      section("Deliveries accepted",
              deliveries("d.source || ' for ' || d.date || (SELECT format(': %d %s, %d bytes', count(*), iif(count(*) "
                         "= 1, 'file', 'files'), total(bytes)) FROM files WHERE delivery_id = d.id AND position > 0)",
                         "IS NULL"));
  return text;
}

}  // namespace etl
