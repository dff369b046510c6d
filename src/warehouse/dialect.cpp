#include "warehouse/dialect.hpp"

#include <array>

#include "base/text.hpp"

namespace etl::data {
namespace {

constexpr std::string_view kUpdateFrom =
    "UPDATE {table} SET {set} FROM {source} etl_s WHERE {match} AND {own} AND {when}";

constexpr Dialect kSqlite{
    .name = "sqlite",
    .product = "sqlite",
    .bracket_names = true,
    // EXTRA is FULL plus a sync of the folder once the journal is gone, without which a power cut can undo a commit.
    .setup =
        "PRAGMA page_size = 16384; PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON;"
        "PRAGMA secure_delete = OFF; PRAGMA cache_size = -12000; PRAGMA threads = 1",
    .prefers_arrays = false,
    .table_query = "SELECT name, 1, 0 FROM pragma_table_list({name}) WHERE schema = COALESCE({schema}, schema)",
    .columns_query =
        "SELECT name, type, \"notnull\" OR pk > 0, dflt_value IS NOT NULL OR pk > 0 "
        "FROM pragma_table_xinfo({name}) WHERE hidden = 0",
    .indexes_query =
        "SELECT 'DROP INDEX \"' || replace(name, '\"', '\"\"') || '\"', sql FROM sqlite_master "
        "WHERE type = 'index' AND tbl_name = {name} COLLATE NOCASE AND sql IS NOT NULL "
        "AND (sql NOT LIKE 'CREATE UNIQUE%' OR NOT EXISTS "
        "(SELECT 1 FROM sqlite_master WHERE sql LIKE '%REFERENCES%'))",
    .loose_types = true,
    .long_text = "TEXT",
    .create_work = "CREATE TEMP TABLE {work} AS {query}",
    .index_work = "CREATE INDEX temp.etl_work_key ON {work} ({keys})",
    .hash_joins = false,
    .sorts_work = true,
    .record_cast = "TEXT",
    // The unary plus keeps the planner from scanning the large table for its open rows.
    .update_from = "UPDATE {table} SET {set} FROM {source} etl_s WHERE {match} AND +({own}) AND {when}",
    .delete_using =
        "DELETE FROM {table} WHERE +({own}) AND ({keys}) IN "
        "(SELECT {table_keys} FROM {source} etl_s CROSS JOIN {table} WHERE {match} AND +({own}) AND {when})",
    .differs = "{0} IS NOT {1} COLLATE BINARY",
};

constexpr Dialect kPostgres{
    .name = "postgresql",
    .product = "postgresql",
    .unquoted_case = NameCase::Lower,
    .dollar_quotes = true,
    .nested_comments = true,
    .backslash_setting = true,
    // A commit that the server has not synced would be lost in its crash, after the run was recorded as done.
    // The check interval makes the server give up a statement whose client was killed; one on Windows refuses it.
    .setup =
        "SELECT set_config('client_encoding', 'UTF8', false), set_config('DateStyle', 'ISO', false), "
        "set_config('extra_float_digits', '3', false), set_config('bytea_output', 'hex', false), "
        "CASE WHEN current_setting('synchronous_commit') = 'off' "
        "THEN set_config('synchronous_commit', 'local', false) END, "
        "CASE WHEN current_setting('client_connection_check_interval', true) = '0' AND version() ~ 'linux|bsd|darwin' "
        "THEN set_config('client_connection_check_interval', '1000', false) END",
    .lock_timeout = "SET lock_timeout = {millis}",
    .prefers_arrays = false,
    .table_query =
        "SELECT relnamespace::regnamespace || '.' || relname, 1, (relkind = 'r' AND NOT relhastriggers "
        "AND NOT relhasrules AND NOT relhassubclass AND NOT relrowsecurity "
        "AND has_table_privilege(oid, 'TRUNCATE'))::int FROM pg_class WHERE oid = to_regclass({table})",
    .columns_query =
        "SELECT attname, CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) WHEN 'b' "
        "THEN format_type(atttypid, atttypmod) ELSE '?' END, attnotnull::int, (atthasdef OR attidentity <> '')::int "
        "FROM pg_attribute JOIN pg_type t ON "
        "t.oid = atttypid WHERE attrelid = to_regclass({table}) AND attnum > 0 AND attgenerated = '' ORDER BY attnum",
    .indexes_query =
        "SELECT CASE WHEN k.oid IS NULL THEN 'DROP INDEX ' || indexrelid::regclass "
        "ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname) END, "
        "CASE WHEN k.oid IS NULL THEN pg_get_indexdef(indexrelid) "
        "ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s', indrelid::regclass, conname, pg_get_constraintdef(k.oid)) "
        "END FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid "
        "LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid AND contype <> 'f' "
        "WHERE indrelid = to_regclass({table}) AND t.relkind = 'r' AND pg_has_role(t.relowner, 'USAGE') "
        "AND has_schema_privilege(t.relnamespace, 'CREATE') AND NOT t.relhastriggers "
        "AND indisvalid AND NOT indisclustered AND NOT indisreplident AND NOT i.relispartition "
        "AND i.reltablespace = 0 AND (k.oid IS NULL OR i.reloptions IS NULL) "
        "AND NOT EXISTS (SELECT 1 FROM pg_description WHERE objoid IN (indexrelid, k.oid)) "
        "AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE refobjid IN (indexrelid, k.oid) AND deptype = 'n')",
    .upsert_keys_query =
        "SELECT indexrelid, attname FROM pg_index JOIN pg_class t ON t.oid = indrelid JOIN pg_attribute "
        "ON attrelid = indrelid AND attnum = ANY (indkey) WHERE indrelid = to_regclass({table}) AND indisunique "
        "AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND indnatts = indnkeyatts "
        "AND relkind = 'r' AND NOT relhastriggers AND NOT relhasrules AND NOT relhassubclass",
    .ledger_schema =
        "SELECT nspname FROM pg_namespace n JOIN pg_class c ON n.oid = relnamespace "
        "WHERE c.oid = to_regclass('etl_ledger')",
    .long_text = "TEXT",
    .create_work = "CREATE TEMP TABLE {work} AS {query}",
    .index_work = "CREATE INDEX ON {work} ({keys})",
    .analyze_work = "ANALYZE {work} ({keys})",
    // With less, a join goes in batches, each of which visits most of the target's pages.
    .room_for_work =
        "SELECT set_config('work_mem', '64MB', true) WHERE pg_size_bytes(current_setting('work_mem')) < 64 << 20",
    .sorts_work = true,
    .record_cast = "TEXT",
    .update_from = kUpdateFrom,
    .delete_using = "DELETE FROM {table} USING {source} etl_s WHERE {match} AND {own} AND {when}",
    .upsert =
        "WITH done AS (INSERT INTO {table} ({columns}) SELECT {values} FROM {source} etl_s WHERE {when} "
        "ON CONFLICT ({keys}) DO UPDATE SET {set} RETURNING xmax <> 0 AS updated) SELECT COUNT(*) FROM done WHERE "
        "updated",
    .upsert_value = "EXCLUDED.{}",
    .differs = "{0} IS DISTINCT FROM {1}",
    .other_differs = "{0}::text IS DISTINCT FROM {1}::text",
};

constexpr Dialect kMariadb{
    .name = "mariadb",
    .product = "mariadb",
    .name_quote = '`',
    .mysql_text = true,
    .backslash_setting = true,
    // A server's own limit would cut results short without a word, and its commits may be set to hang up. It would
    // also drop a reader that pauses, as one does whose rows go to a locked table.
    .setup =
        "SET sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'), "
        "sql_select_limit = 18446744073709551615, completion_type = 0, net_write_timeout = 86400",
    .lock_timeout = "SET innodb_lock_wait_timeout = {seconds}, lock_wait_timeout = {seconds}",
    .table_query =
        "SELECT CONCAT(table_schema, '.', table_name), COALESCE(transactions, 'YES') = 'YES', 0 "
        "FROM information_schema.tables LEFT JOIN information_schema.engines USING (engine) "
        "WHERE table_schema = COALESCE({schema}, DATABASE()) AND table_name = {name}",
    .columns_query =
        "SELECT column_name, column_type, is_nullable = 'NO', column_default <> 'NULL' OR extra <> '' "
        "FROM information_schema.columns "
        "WHERE table_schema = COALESCE({schema}, DATABASE()) AND table_name = {name} "
        "AND extra NOT LIKE '%L GENERATED%' AND extra NOT LIKE '%D GENERATED%' ORDER BY ordinal_position",
    // Any unique index would make it update, so there must be no other.
    .upsert_keys_query =
        "SELECT 1, column_name FROM (SELECT column_name, MIN(index_name) OVER () AS lowest, "
        "MAX(index_name) OVER () AS highest, MAX(sub_part) OVER () AS cut FROM information_schema.statistics "
        "WHERE table_schema = COALESCE({schema}, DATABASE()) AND table_name = {name} AND non_unique = 0) k "
        "WHERE lowest = highest AND cut IS NULL AND NOT EXISTS (SELECT 1 FROM information_schema.triggers "
        "WHERE event_object_schema = COALESCE({schema}, DATABASE()) AND event_object_table = {name})",
    .ledger_schema = "SELECT DATABASE()",
    .long_text = "LONGTEXT",
    .timestamp = "DATETIME(6)",
    .time = "TIME(6)",
    .table_options = " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
    .create_work = "CREATE OR REPLACE TEMPORARY TABLE {work} ENGINE = Aria AS {query}",
    // CREATE INDEX would commit, even on a temporary table.
    .create_keyed_work = "CREATE OR REPLACE TEMPORARY TABLE {work} (KEY ({keys})) ENGINE = Aria AS {query}",
    .hash_joins = false,
    .sorts_work = true,
    .drop_work = "DROP TEMPORARY TABLE {work}",
    .record_cast = "CHAR(16777216)",
    .update_from = "UPDATE {source} etl_s JOIN {table} ON {match} SET {set} WHERE {own} AND {when}",
    .qualifies_assignments = true,
    .delete_using = "DELETE {table} FROM {source} etl_s JOIN {table} ON {match} WHERE {own} AND {when}",
    // Its row count cannot tell an insert from an update that changed nothing.
    .upsert =
        "SET @etl_updated = 0;INSERT INTO {table} ({columns}) SELECT {values} FROM {source} etl_s WHERE {when} "
        "ON DUPLICATE KEY UPDATE {set}, {table}.{key} = IF(@etl_updated := @etl_updated + 1, {table}.{key}, "
        "{table}.{key});"
        "SELECT @etl_updated",
    .upsert_value = "etl_s.{}",
    .differs = "NOT ({0} <=> {1})",
    .text_differs = "NOT (BINARY {0} <=> BINARY {1})",
};

constexpr Dialect kTeradata{
    .name = "teradata",
    .product = "teradata",
    .savepoint = "",
    .ledger_schema = "SELECT TRIM(DATABASE)",
    .time = "TIME(6)",
    .create_work = "CREATE MULTISET VOLATILE TABLE {work} AS ({query}) WITH NO DATA ON COMMIT PRESERVE ROWS",
    .update_from = "UPDATE {table} FROM {source} etl_s SET {set} WHERE {match} AND {own} AND {when}",
};

constexpr Dialect kOracle{
    .name = "oracle",
    .product = "oracle",
    .unquoted_case = NameCase::Upper,
    .blocks = true,
    .setup =
        "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_NUMERIC_CHARACTERS = '.,' "
        "NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'",
    .release = "",
    .ledger_schema = "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual",
    .varchar = "VARCHAR2",
    .long_text = "VARCHAR2(4000)",
    .big_integer = "NUMBER(19)",
    .time = "VARCHAR2(15)",
    .real = "BINARY_DOUBLE",
    .work_name = "ORA$PTT_etl_work",
    .create_work = "CREATE PRIVATE TEMPORARY TABLE {work} ON COMMIT DROP DEFINITION AS {query}",
    .record_cast = "VARCHAR2(4000)",
    .update_from =
        "MERGE INTO {table} USING {source} etl_s ON ({match}) WHEN MATCHED THEN UPDATE SET {set} "
        "WHERE {own} AND {when}",
};

constexpr Dialect kSqlServer{
    .name = "sqlserver",
    .product = "microsoft sql server",
    .text_prefix = "N",
    .bracket_names = true,
    .nested_comments = true,
    .lock_timeout = "SET LOCK_TIMEOUT {millis}",
    .savepoint = "SAVE TRANSACTION {}",
    .rollback_to = "ROLLBACK TRANSACTION {}",
    .release = "",
    .varchar = "NVARCHAR",
    .long_text = "NVARCHAR(MAX)",
    .timestamp = "DATETIME2(6)",
    .work_name = "#etl_work",
    .create_work = "SELECT * INTO {work} FROM ({query}) q",
    .record_cast = "NVARCHAR(MAX)",
    .update_from = kUpdateFrom,
};

constexpr Dialect kDb2{
    .name = "db2",
    .product = "db2",
    .unquoted_case = NameCase::Upper,
    .lock_timeout = "SET CURRENT LOCK TIMEOUT {seconds}",
    .savepoint = "SAVEPOINT {} ON ROLLBACK RETAIN CURSORS",
    .ledger_schema = "SELECT TRIM(CURRENT SCHEMA) FROM SYSIBM.SYSDUMMY1",
    .work_name = "SESSION.etl_work",
    .create_work = "DECLARE GLOBAL TEMPORARY TABLE {work} AS ({query}) DEFINITION ONLY WITH REPLACE",
};

constexpr Dialect kStandard{};

}  // namespace

const Dialect& find_dialect(std::string_view name, std::string_view product) {
  const std::string said = to_lower(product) == "mysql" ? "mariadb" : to_lower(product);
  for (const Dialect* dialect : {&kSqlite, &kPostgres, &kMariadb, &kTeradata, &kOracle, &kSqlServer, &kDb2}) {
    if (name.empty() ? said.starts_with(dialect->product) : name == dialect->name) return *dialect;
  }
  return kStandard;
}

}  // namespace etl::data
