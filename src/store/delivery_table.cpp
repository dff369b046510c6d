#include "store/delivery_table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

Area area_named(std::string_view name) { return *std::ranges::find(kAreas, name, area_name); }

}  // namespace

void add_delivery(Database& store, Delivery& delivery) {
  delivery.id = store.write(
      "INSERT INTO deliveries (source, system, part, control, listing, received, reason, area, folder, note, cleaned) "
      "VALUES (?, '', 0, ?, '', ?, '', '', '', '', ?)",
      delivery.source, escape_bytes(delivery.control.name), delivery.received, delivery.cleaned);
  int position = 0;
  const auto add_file = [&](const DeliveredFile& file) {
    store.write("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", delivery.id, position++, escape_bytes(file.name),
                file.bytes, file.records, file.counted, file.hash, file.modified);
  };
  add_file(delivery.control);
  std::ranges::for_each(delivery.files, add_file);
  update_delivery(store, delivery);
}

void update_delivery(Database& store, const Delivery& delivery) {
  store.write(
      "UPDATE deliveries SET date = ?, job_id = ?, system = ?, part = ?, listing = ?, set_aside = ?, reason = ?, "
      "area = ?, folder = ?, note = ? WHERE id = ?",
      delivery.date, delivery.job, delivery.system, delivery.part, delivery.listing,
      delivery.set_aside ? std::optional(area_name(*delivery.set_aside)) : std::nullopt, delivery.reason,
      area_name(delivery.area), delivery.folder.native(), escape_bytes(delivery.note.native()), delivery.id);
}

Delivery read_delivery(const Database& store, std::int64_t id) {
  Query row = store.query(
      "SELECT source, date, job_id, system, part, listing, received, set_aside, reason, area, folder, note, cleaned "
      "FROM deliveries WHERE id = ?",
      id);
  if (!row.next()) fail("there is no delivery {}", id);
  Delivery delivery{.id = id,
                    .source = row.text(0),
                    .date = row.date(1),
                    .job = row.is_null(2) ? std::nullopt : std::optional(row.small_integer(2)),
                    .system = row.text(3),
                    .part = row.small_integer(4),
                    .listing = row.text(5),
                    .received = row.integer(6),
                    .set_aside = row.is_null(7) ? std::nullopt : std::optional(area_named(row.text(7))),
                    .reason = row.text(8),
                    .area = area_named(row.text(9)),
                    .folder = row.text(10),
                    .note = unescape_bytes(row.text(11)),
                    .cleaned = row.integer(12) != 0};
  for (Query file = store.query(
           "SELECT position, name, bytes, records, counted, hash, modified FROM files WHERE delivery_id = ? ORDER BY 1",
           id);
       file.next();) {
    DeliveredFile& slot = file.integer(0) == 0 ? delivery.control : delivery.files.emplace_back();
    slot = {unescape_bytes(file.text(1)), file.integer(2), file.integer(3),
            file.integer(4) != 0,         file.text(5),    file.integer(6)};
  }
  return delivery;
}

Part as_part(const Delivery& delivery) {
  Part part{delivery.id, delivery.source};
  for (const DeliveredFile& file : delivery.files) part.files.push_back(file.name);
  return part;
}

std::vector<Delivery> accepted_deliveries(const Database& store, const std::string& source, Date date) {
  std::vector<Delivery> found;
  for (Query row =
           store.query("SELECT id FROM deliveries WHERE source = ? AND date = ? AND set_aside IS NULL", source, date);
       row.next();) {
    found.push_back(read_delivery(store, row.integer(0)));
  }
  return found;
}

std::optional<Date> other_date_with_file(const Database& store, const Delivery& delivery, const DeliveredFile& file) {
  Query row = store.query(
      "SELECT coalesce(d.date, date(d.received / 1000, 'unixepoch')) FROM files f "
      "CROSS JOIN deliveries d ON d.id = f.delivery_id WHERE f.hash IN (?1, ?2) AND f.position > 0 AND f.bytes > 0 "
      "AND f.name = ?3 AND f.bytes = ?4 AND (d.source = ?5 OR (f.hash = ?2 AND d.job_id = ?6)) AND d.date IS NOT ?7 "
      "AND d.set_aside IS NULL LIMIT 1",
      file.hash, kUnknownHash, escape_bytes(file.name), file.bytes, delivery.source, delivery.job, delivery.date);
  return row.next() ? row.date(0) : std::nullopt;
}

}  // namespace etl
