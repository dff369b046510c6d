#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace etl::data {

enum class NameCase : std::uint8_t { AsWritten, Lower, Upper };

// All that differs in the SQL of the databases. The defaults are standard SQL. Texts with {names} are fmt templates.
struct Dialect {
  std::string_view name = "standard";
  std::string_view product;  // found in the name that the database gives itself

  // Words
  char name_quote = '"';
  NameCase unquoted_case = NameCase::AsWritten;
  std::string_view text_prefix;
  bool bracket_names = false;  // [a name]
  bool dollar_quotes = false;  // $tag$ ... $tag$ and E'...'
  bool nested_comments = false;
  bool mysql_text = false;  // # comments, "text", and -- only before a space
  bool blocks = false;      // BEGIN or DECLARE starts a block of statements, which keeps its last semicolon
  // Whether a backslash escapes is a setting of the session here; elsewhere it never does.
  bool backslash_setting = false;

  // Sessions
  std::string_view setup;
  std::string_view lock_timeout;  // {millis}, {seconds}
  std::string_view savepoint = "SAVEPOINT {}";
  std::string_view rollback_to = "ROLLBACK TO SAVEPOINT {}";
  std::string_view release = "RELEASE SAVEPOINT {}";
  bool prefers_arrays = true;

  // The catalogue, given the literals {table}, {schema} and {name}. Without these, ODBC describes the table.
  std::string_view table_query;    // its full name; whether it has transactions; whether it may be truncated
  std::string_view columns_query;  // name, declared type, whether required, whether it has a default; none generated
  std::string_view indexes_query;  // how to drop and to make again each index that nothing else depends on
  std::string_view upsert_keys_query;  // index and column, of the unique keys by which `upsert` is right
  std::string_view ledger_schema;      // the schema that etl_ledger is now found in
  bool loose_types = false;            // declared types are not enforced

  // Column types
  std::string_view varchar = "VARCHAR";
  std::string_view long_text = "VARCHAR(4000)";
  std::string_view big_integer = "BIGINT";
  std::string_view timestamp = "TIMESTAMP";
  std::string_view time = "TIME";
  std::string_view real = "DOUBLE PRECISION";
  std::string_view table_options;

  // The work table {work}, which has the columns of {query} and is looked up by {keys}.
  std::string_view work_name = "etl_work";
  std::string_view create_work = "CREATE LOCAL TEMPORARY TABLE {work} AS ({query}) WITH NO DATA";
  std::string_view create_keyed_work;  // in its place when it is searched by key
  std::string_view index_work;         // or this, once it is filled
  bool hash_joins = true;              // so a join needs no such index
  std::string_view analyze_work;
  std::string_view room_for_work;  // gives the transaction memory to sort and join a large one
  // Whether a merge gains more than it costs to put scattered changes in the order of their keys.
  bool sorts_work = false;
  std::string_view drop_work = "DROP TABLE {work}";
  std::string_view record_cast = "VARCHAR(4000)";

  // Changing the rows of {table} that {match} one of {source}, called etl_s, by key, and meet the conditions {own}, on
  // the table alone, and {when}.
  std::string_view update_from =
      "MERGE INTO {table} USING {source} etl_s ON ({match}) WHEN MATCHED AND {own} AND {when} THEN UPDATE SET {set}";
  bool qualifies_assignments = false;
  std::string_view delete_using =
      "DELETE FROM {table} WHERE {own} AND EXISTS (SELECT 1 FROM {source} etl_s WHERE {match} AND {when})";
  // The database's own upsert, where it beats an UPDATE and an INSERT. The last statement gives the rows updated.
  std::string_view upsert;
  std::string_view upsert_value;  // the new value of a column
  // Must tell NULL from a value and, for text, one letter case from the other.
  std::string_view differs = "({0} <> {1} OR ({0} IS NULL AND {1} IS NOT NULL) OR ({0} IS NOT NULL AND {1} IS NULL))";
  std::string_view text_differs;
  std::string_view other_differs;
};

// By its name, or else by the database's name for itself.
const Dialect& find_dialect(std::string_view name, std::string_view product = {});

}  // namespace etl::data
