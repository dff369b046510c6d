#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "spool/move.hpp"

namespace etl {
namespace {

std::string listing_text(const Delivery& delivery, bool names_only) {
  std::string text;
  for (const DeliveredFile& file : delivery.files) {
    text += file.name;
    if (!names_only) text += fmt::format(" {}{}", file.bytes, file.records < 0 ? "" : fmt::format(" {}", file.records));
    text += '\n';
  }
  return text;
}

}  // namespace

std::string Move::serialise() const {
  Json json = Json::array();
  for (const std::string& text : {from.native(), to.native(), old_note.native(), note.native(), note_text}) {
    json.push_back(escape_bytes(text));
  }
  for (const auto& [name, file] : files) {
    json.push_back(Json::array({escape_bytes(name), file.inode, file.bytes, file.modified, file.regular}));
  }
  return json.dump();
}

Move Move::parse(std::int64_t delivery, const std::string& text) {
  const Json json = Json::parse(text);
  const auto bytes = [](const Json& value) { return unescape_bytes(value.get<std::string>()); };
  Move move{delivery, bytes(json[0]), bytes(json[1]), {}, bytes(json[2]), bytes(json[3]), bytes(json[4])};
  for (auto file = json.begin() + 5; file != json.end(); ++file) {
    move.files.push_back({bytes((*file)[0]), {(*file)[1], (*file)[2], (*file)[3], (*file)[4]}});
  }
  return move;
}

void MovePlanner::claim(const Move& move) {
  claimed_.insert({move.note, move.to});
  for (const Move::Rename& file : move.files) claimed_.insert(move.to / file.name);
}

bool MovePlanner::is_free(const fs::path& path) const {
  // A place that cannot be looked at counts as free: the move then fails, and says why.
  std::error_code error;
  return !claimed_.contains(path) &&
         (vacated_.contains(path) || !fs::exists(fs::symlink_status(home_.root() / path, error)));
}

bool MovePlanner::fits(const Move& move, bool own_folder) const {
  // A note's name is never reused within a transaction: repeating the older move would remove the newer note.
  if (vacated_.contains(move.note) || !is_free(move.note)) return false;
  if (own_folder) return is_free(move.to);
  return std::ranges::all_of(move.files, [&](const Move::Rename& file) { return is_free(move.to / file.name); });
}

Move MovePlanner::plan(Delivery& delivery, Area area) {
  Move move{.delivery = delivery.id, .from = delivery.folder, .old_note = delivery.note};
  const auto add = [&](const DeliveredFile& file) {
    const auto state = file.bytes < 0 ? std::nullopt : FileState::of(home_.root() / move.from / file.name);
    // In `receive` the sender may have put another file under the name since it was checked.
    if (state && (delivery.area != Area::Receive || file.matches(state))) move.files.push_back({file.name, *state});
  };
  std::ranges::for_each(delivery.files, add);
  add(delivery.control);

  std::string note_name = delivery.set_aside ? delivery.control.name.substr(0, 240) + ".reason" : delivery.listing;
  while (std::ranges::count(delivery.files, note_name, &DeliveredFile::name) > 0) note_name.insert(0, "_");
  const bool names_only = parse_integer(home_.variable("AUTO_CONVERT_CONTROL")).value_or(0) != 0;
  move.note_text = delivery.set_aside ? delivery.reason + "\n" : listing_text(delivery, names_only);

  fs::path base = fs::path("DATA") / area_name(area);
  if (area != Area::Queue && area != Area::Process) {
    base = (delivery.system.empty() ? base : base / delivery.system) / today_.compact();
  }
  for (int clashes = 0; clashes == 0 || !fits(move, area == Area::Queue || clashes > 1); ++clashes) {
    const fs::path folder = clashes == 0 ? base : base / fmt::format("{}.{}", delivery.id, clashes);
    move.note = folder / note_name;
    move.to = area == Area::Queue ? folder / fs::path(delivery.listing).stem() : folder;
  }

  claim(move);
  vacated_.insert(move.old_note);
  // Only `process` must be flat; elsewhere a name is not reused before it is known to be free.
  if (delivery.area == Area::Process) {
    for (const Move::Rename& file : move.files) vacated_.insert(move.from / file.name);
  }
  delivery.area = area;
  delivery.folder = move.to;
  delivery.note = move.note;
  return move;
}

}  // namespace etl
