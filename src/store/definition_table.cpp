#include "store/definition_table.hpp"

namespace etl {

using Kind = Definition::Kind;

void read_definitions(const Database& store, std::optional<std::int64_t> version,
                      const std::function<void(Definition)>& visit) {
  for (const Kind kind : {Kind::Calendar, Kind::System, Kind::Job}) {
    Query rows = version ? store.query(
                               "SELECT name, body, version FROM definitions WHERE kind = ?1 AND version <= ?2 "
                               "AND (retired IS NULL OR retired > ?2) ORDER BY name",
                               kind_name(kind), *version)
                         : store.query(
                               "SELECT name, body, version FROM definitions WHERE kind = ? AND retired IS NULL "
                               "ORDER BY name",
                               kind_name(kind));
    while (rows.next()) visit({kind, rows.text(0), rows.text(1), rows.integer(2)});
  }
}

std::optional<std::string> current_body(const Database& store, Kind kind, const std::string& name) {
  Query row = store.query("SELECT body FROM definitions WHERE kind = ? AND name = ? AND retired IS NULL",
                          kind_name(kind), name);
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

std::int64_t newest_version(const Database& store) { return store.number("SELECT max(id) FROM versions"); }

void add_version(Database& store, std::int64_t version, Instant at, const std::string& author,
                 const std::string& note) {
  store.write("INSERT INTO versions VALUES (?, ?, ?, ?)", version, at, author, note);
}

void retire_definition(Database& store, Kind kind, const std::string& name, std::int64_t version) {
  store.write("UPDATE definitions SET retired = ? WHERE kind = ? AND name = ? AND retired IS NULL", version,
              kind_name(kind), name);
}

void add_definition(Database& store, const Definition& definition) {
  store.write("INSERT INTO definitions VALUES (?, ?, ?, NULL, ?)", kind_name(definition.kind), definition.name,
              definition.version, definition.body);
}

}  // namespace etl
