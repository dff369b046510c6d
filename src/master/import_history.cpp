#include "master/import_history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "store/delivery_table.hpp"

namespace etl {
namespace {

// The part of an old, absolute Location that lies in the home. Only the folders that a rerun restores from count.
fs::path folder_within_home(std::string location) {
  std::ranges::replace(location, '\\', '/');
  for (const char* area : {"/complete/", "/fail/error/"}) {
    const std::size_t at = location.rfind(area);
    if (at != std::string::npos && location.find("..", at) == std::string::npos)
      return "DATA" + location.substr(at, location.find_last_not_of('/') + 1 - at);
  }
  return {};
}

std::optional<std::int64_t> integer_or_null(const Query& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
}

}  // namespace

ImportedHistory::ImportedHistory(Site& site, const Database& copy, JobId id)
    : site_(site), copy_(copy), id_(id), job_(site.catalog().job(id)), short_name_(job_.short_name()) {
  read_sessions();
  read_received_files();
}

std::optional<Instant> ImportedHistory::instant(std::string_view text) const {
  if (text.size() < 19) return std::nullopt;
  const auto day = Date::try_parse(text.substr(0, 10));
  const auto time = DayTime::try_parse(text.substr(11, 5));
  if (day < kEarliestDate || day > kLatestDate || !time) return std::nullopt;
  return site_.world().zone.at(*day, *time) + parse_integer(text.substr(17, 2)).value_or(0) * kSecond;
}

void ImportedHistory::read_sessions() {
  for (Query row =
           copy_.query("SELECT JobSessionID, TXDate, StartTime, EndTime, JobStatus, FileCnt FROM ETL_Job_Status "
                       "WHERE ETL_System = ? AND ETL_Job = ? ORDER BY 1",
                       job_.system, short_name_);
       row.next();) {
    const std::optional<Date> date = row.date(1);
    if (date < kEarliestDate || date > kLatestDate) continue;
    const std::optional<Instant> ended = instant(row.text(3));
    const Instant started = instant(row.text(2)).value_or(ended.value_or(site_.world().zone.at(*date)));
    sessions.push_back({row.integer(0), *date, started, std::max(started, ended.value_or(started)),
                        to_upper(row.text(4)) == "DONE", row.integer(5) > 0});
  }
}

void ImportedHistory::read_received_files() {
  for (Query row =
           copy_.query("SELECT JobSessionID, ReceivedFile, FileSize, ExpectedRecord, ArrivalTime, ReceivedTime, "
                       "Location FROM ETL_Received_File WHERE ETL_System = ? AND ETL_Job = ? ORDER BY 1, rowid",
                       job_.system, short_name_);
       row.next();) {
    Delivery& delivery = loose_deliveries[row.integer(0)];
    delivery.received = instant(row.text(5)).value_or(site_.world().now);
    delivery.folder = folder_within_home(row.text(6));
    delivery.files.push_back({row.text(1), row.integer(2), row.integer(3) > 0 ? row.integer(3) : -1, true,
                              std::string(kUnknownHash), instant(row.text(4)).value_or(delivery.received) * 1'000'000});
  }
  for (OldSession& session : sessions) {
    if (auto found = loose_deliveries.extract(session.id)) {
      session.delivery = std::move(found.mapped());
    } else if (session.had_files && session.done) {
      // Which files it had is no longer known, so a rerun must not go on without them.
      session.delivery = Delivery{.received = session.started, .folder = {}};
    }
    if (!session.delivery) continue;
    session.delivery->date = session.date;
    if (session.delivery->folder.empty()) {
      session.delivery->folder = fs::path("DATA") / area_name(session.done ? Area::Complete : Area::Error) /
                                 job_.system / site_.world().zone.day_of(session.started).compact();
    }
  }
}

void ImportedHistory::locate(Delivery& delivery, const fs::path& folder) const {
  const auto is_there = [&](const DeliveredFile& file) {
    std::error_code absent;
    return file.name.find('/') == std::string::npos &&
           fs::file_size(site_.home.root() / folder / file.name, absent) == static_cast<std::uintmax_t>(file.bytes);
  };
  delivery.area = folder.native().starts_with("DATA/fail") ? Area::Error : Area::Complete;
  delivery.note = folder / delivery.listing;
  delivery.cleaned = folder.empty() || delivery.files.empty() || !std::ranges::all_of(delivery.files, is_there);
}

void ImportedHistory::store_delivery(Delivery& delivery, const std::string& source) {
  const std::string digits = delivery.date ? delivery.date->compact() : "";
  const Source* defined = job_.source(source);
  delivery.source = source;
  delivery.job = id_;
  delivery.system = job_.system;
  delivery.part = ++parts_[delivery.date];
  // The sender's control file went to `complete` when it was accepted, and stays there.
  delivery.control = {.name = "dir." + source + digits, .hash = std::string(kUnknownHash)};
  if (delivery.listing.empty()) {
    delivery.listing =
        fmt::format("{}_{}_{}.dir", job_.system, defined != nullptr ? defined->head : short_name_, digits);
    locate(delivery, delivery.folder);
  }
  add_delivery(*site_.store, delivery);
}

void ImportedHistory::store_attempt(const OldSession& session, int number) {
  Database& store = *site_.store;
  const std::string logs = fmt::format("LOG/{}/{}/", job_.system, site_.world().zone.day_of(session.started).compact());
  const bool delivered = session.delivery && session.delivery->id != 0;
  const Source* source = delivered              ? job_.source(session.delivery->source)
                         : job_.sources.empty() ? nullptr
                                                : job_.sources.data();
  const std::int64_t attempt = store.write(
      "INSERT INTO attempts (job_id, date, number, generation, delivery_id, version, log, started, ended, outcome, "
      "message, steps, session) VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, ?, 'under ETL Automation', '[]', ?)",
      id_, session.date, number, delivered ? std::optional(session.delivery->id) : std::nullopt, job_.version,
      fmt::format("{}{}_{}_{}.{}.log", logs, job_.system, source != nullptr ? source->head : short_name_,
                  session.date.compact(), session.id),
      session.started, session.ended, session.done ? "done" : "failed", session.id);

  int script = 0;
  for (Query row = copy_.query("SELECT ScriptFile, StartTime, EndTime, ReturnCode FROM ETL_Job_Log "
                               "WHERE ETL_System = ? AND ETL_Job = ? AND JobSessionID = ? ORDER BY 2, 1",
                               job_.system, short_name_, session.id);
       row.next();) {
    const Instant started = instant(row.text(1)).value_or(session.started);
    store.write(
        "INSERT INTO script_runs (attempt_id, number, script, started, ended, return_code, log) VALUES (?, ?, ?, ?, ?, "
        "?, ?)",
        attempt, ++script, row.text(0), started, instant(row.text(2)).value_or(started), integer_or_null(row, 3),
        fmt::format("{}{}.{}.log", logs, fs::path(row.text(0)).filename().native(), session.id));
  }
  if (Query row = copy_.query("SELECT RecordTime, InsertedRecord, UpdatedRecord, DeletedRecord, DuplicateRecord, "
                              "OutputRecord, ETRecord, UVRecord, ER1Record, ER2Record FROM ETL_Record_Log "
                              "WHERE ETL_System = ? AND ETL_Job = ? AND JobSessionID = ?",
                              job_.system, short_name_, session.id);
      row.next()) {
    store.write("INSERT INTO record_logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", attempt,
                instant(row.text(0)).value_or(session.ended), row.integer(1), row.integer(2), row.integer(3),
                row.integer(4), row.integer(5), row.integer(6), row.integer(7), row.integer(8), row.integer(9));
  }
}

}  // namespace etl
