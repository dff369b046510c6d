#include "master/console_edits.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {

std::string describe_version(const Site& site, std::int64_t version) {
  Query row = site.store->query("SELECT author, at, note FROM versions WHERE id = ?", version);
  row.next();
  return fmt::format("{} on {}{}", row.text(0), site.world().zone.format(row.integer(1)),
                     row.text(2).empty() ? "" : " (" + row.text(2) + ")");
}

ConsoleEdits::ConsoleEdits(Site& site) : site_(site) {
  for (Query row = site.store->query("SELECT kind, name, version FROM console_edits"); row.next();)
    versions_[{row.text(0), row.text(1)}] = row.integer(2);
}

void ConsoleEdits::record(Database& store, const Definition& definition, std::int64_t version) {
  store.write("INSERT OR REPLACE INTO console_edits VALUES (?, ?, ?)", kind_name(definition.kind), definition.name,
              version);
}

std::string ConsoleEdits::contradict(Definition::Kind kind, const std::string& name) {
  const auto edit = versions_.find({std::string(kind_name(kind)), name});
  if (edit == versions_.end()) return {};
  const std::string who = describe_version(site_, edit->second);
  contradicted_.push_back(fmt::format("  {} {}, by {}", kind_name(kind), name, who));
  return "this undoes the console edit by " + who;
}

void ConsoleEdits::refuse_if_contradicted() const {
  if (contradicted_.empty()) return;
  fail(
      "these files would undo what was edited in the console:\n{}\nNothing was applied. To keep the edits, run `etlctl "
      "jobs export FOLDER`, copy them into your files and apply those. To discard them, apply with --overwrite-edits; "
      "with --dry-run too, it shows what would be lost",
      join(contradicted_, "\n"));
}

void ConsoleEdits::settle(const Definitions& proposed) {
  for (const auto& [key, version] : versions_) {
    const auto& [kind, name] = key;
    const bool covered = kind == kind_name(Definition::Kind::Calendar)
                             ? proposed.calendars.contains(name)
                             : proposed.systems.contains(name.substr(0, name.find('.')));
    if (covered) site_.store->write("DELETE FROM console_edits WHERE kind = ? AND name = ?", kind, name);
  }
}

}  // namespace etl
