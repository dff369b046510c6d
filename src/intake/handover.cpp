#include "intake/handover.hpp"

#include <fcntl.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/moves.hpp"
#include "base/text.hpp"
#include "spool/move.hpp"

namespace etl {

std::string Handover::clash() const {
  for (const File& file : files) {
    if (FileState::of(to / file.name)) return file.name;
  }
  const std::string note = control() + ".reason";
  return !reason.empty() && FileState::of(to / note) ? note : "";
}

void Handover::make() const {
  make_folders_durably(to);
  if (!reason.empty()) {
    const fs::path note = to / (control().substr(0, 240) + ".reason");
    const Fd file = open_file(note, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    write_all(file.get(), reason, note);
    sync_fd(file.get(), note);
  }
  for (const File& file : files) {
    // Whoever finds the control file, even after a power cut, must find the data.
    if (&file == &files.back()) sync_all({from, to});
    const fs::path source = from / file.name;
    const fs::path target = to / file.name;
    // Otherwise it has been moved already, and the name is free or another file's.
    if (FileState::of(source) != file.state) continue;
    move_without_replacing(source, target);
  }
  sync_all({from, to});
}

std::string Handover::serialise() const {
  Json json;
  json["from"] = escape_bytes(from.native());
  json["to"] = escape_bytes(to.native());
  for (const auto& [name, state] : files)
    json["files"].push_back({escape_bytes(name), state.inode, state.bytes, state.modified, state.regular});
  json["reason"] = reason;
  json["event"] = event;
  return dump_json(json);
}

Handover Handover::parse(const std::string& text) {
  const Json json = Json::parse(text);
  const auto bytes = [](const Json& value) { return unescape_bytes(value.get<std::string>()); };
  Handover handover{bytes(json.at("from")), bytes(json.at("to")), {}, json.at("reason")};
  handover.event = json.at("event");
  for (const Json& file : json.at("files"))
    handover.files.push_back({bytes(file.at(0)), {file.at(1), file.at(2), file.at(3), file.at(4)}});
  return handover;
}

}  // namespace etl
