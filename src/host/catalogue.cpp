#include "host/catalogue.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "warehouse/sql_tokens.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// Each gives, for every column: the table's name; a view's SQL; its name and type; whether required; whether generated.
constexpr std::string_view kSqliteColumns =
    "SELECT m.name, CASE m.type WHEN 'view' THEN m.sql END, c.name, c.type, c.\"notnull\", c.hidden > 0 "
    "FROM sqlite_master m, pragma_table_xinfo({name}) c WHERE m.name = {name} COLLATE NOCASE "
    "AND m.type IN ('table', 'view')";
constexpr std::string_view kPostgresColumns =
    "SELECT CASE WHEN relnamespace::regnamespace::text IN ('public', CASE WHEN NOT {moved} THEN current_schema() END) "
    "THEN relname::text ELSE relnamespace::regnamespace || '.' || relname END, CASE WHEN attnum = 1 AND relkind = 'v' "
    "THEN 'a view' END, attname, format_type(atttypid, atttypmod), attnotnull::int, "
    "(attgenerated <> '')::int FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE c.oid = "
    "to_regclass({table}) AND relpersistence <> 't' AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
constexpr std::string_view kMariadbColumns =
    "SELECT IF(table_schema = DATABASE() AND NOT {moved}, table_name, CONCAT(table_schema, '.', table_name)), "
    "(SELECT view_definition FROM information_schema.views WHERE table_schema = COALESCE({schema}, DATABASE()) AND "
    "table_name = {name}), column_name, column_type, is_nullable = 'NO', is_generated <> 'NEVER' "
    "FROM information_schema.columns WHERE table_schema = COALESCE({schema}, DATABASE()) AND table_name = {name} "
    "ORDER BY ordinal_position";

std::optional<lineage::DataObject> from_empty_result(Connection& connection, const std::string& name) {
  const char* without_waiting = connection.dialect().name == "teradata" ? "LOCKING ROW FOR ACCESS " : "";
  lineage::DataObject object{.name = lineage::table_label({}, name)};
  const auto cursor =
      connection.open(fmt::format("{}SELECT * FROM {} WHERE 1 = 0", without_waiting, table_sql(connection, name)));
  for (const Field& field : cursor->columns())
    object.columns.push_back({to_lower(field.name), type_name(field.type), !field.nullable});
  return object;
}

bool is_among(std::string_view word, std::string_view list) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

}  // namespace

std::set<std::string> table_names_in(std::string_view sql, const Syntax& syntax) {
  std::set<std::string> names;
  std::vector<bool> in_from{false};  // for each open bracket
  std::string name;
  bool expected = false;
  for (std::size_t at = 0; at < sql.size();) {
    const Token token = token_at(sql, at, syntax);
    at += token.text.size();
    if (token.sort == Token::Sort::Space) continue;
    const std::string word = token.sort == Token::Sort::Word ? to_upper(token.text) : "";
    const bool introduces = is_among(word, " FROM JOIN INTO UPDATE UPD USING TABLE VIEW INSERT INS TRUNCATE LIKE TO ");
    if (expected && !introduces && (token.sort == Token::Sort::Name || !word.empty())) {
      if (is_among(word, " ONLY IF NOT EXISTS OR REPLACE IGNORE LATERAL ")) continue;
      if (!is_among(word, " SELECT SEL SET WITH VALUES ")) {
        name += word.empty() ? fmt::format("\"{}\"", token.inside()) : std::string(token.text);
        if (at < sql.size() && sql[at] == '.') {
          name += sql[at++];
          continue;
        }
        names.insert(name);
      }
    }
    name.clear();
    if (token.text == "(") in_from.push_back(expected);
    if (token.text == ")" && in_from.size() > 1) in_from.pop_back();
    if (is_among(word, " FROM USING UPDATE ")) in_from.back() = true;
    if (is_among(word, " SELECT SEL WHERE GROUP ORDER HAVING SET WINDOW VALUES RETURNING ")) in_from.back() = false;
    expected = introduces || (in_from.back() && (token.text == "," || token.text == "("));
  }
  return names;
}

std::optional<lineage::DataObject> look_up_object(Connection& connection, const std::string& name, bool moved) {
  const std::string_view dialect = connection.dialect().name;
  const std::string_view query = dialect == "sqlite"       ? kSqliteColumns
                                 : dialect == "postgresql" ? kPostgresColumns
                                 : dialect == "mariadb"    ? kMariadbColumns
                                                           : "";
  if (query.empty()) return from_empty_result(connection, name);
  std::string bare = name;
  std::erase(bare, '"');
  const std::vector<std::string_view> parts = split(bare, '.');
  const std::string table = connection.literal(table_sql(connection, name));
  const std::vector<Row> rows = connection.rows(
      fmt::format(fmt::runtime(query), fmt::arg("table", table), fmt::arg("name", connection.literal(parts.back())),
                  fmt::arg("schema", parts.size() > 1 ? connection.literal(parts[parts.size() - 2]) : "NULL"),
                  fmt::arg("moved", moved)));
  if (rows.empty()) return std::nullopt;
  lineage::DataObject object{.name = to_lower(rows[0][0].value_or(bare)),
                             .kind = rows[0][1] ? "view" : "table",
                             .definition = rows[0][1].value_or("")};
  for (const Row& row : rows)
    object.columns.push_back(
        {to_lower(row[2].value_or("")), to_lower(row[3].value_or("")), row[4] == "1", row[5] == "1"});
  if (rows[0][1] && dialect == "postgresql") {
    // This alone locks the tables under the view.
    connection.execute("SET lock_timeout = 50");
    object.definition = connection.value(fmt::format("SELECT pg_get_viewdef(to_regclass({}))", table)).value_or("");
  }
  return object;
}

}  // namespace etl::data
