/* The interface between etlauto and a step plugin.
 *
 * A plugin is a shared library NAME.so that exports etl_plugin_entry. It runs in a process of its own, so a crash
 * fails only its run. Both tables start with their size and only ever grow at the end: a plugin built against an
 * older header keeps working, and one built against a newer can test for a member with ETL_HOST_HAS.
 *
 * Text is UTF-8. What the host returns stays valid until the step ends, unless said otherwise; what a plugin passes
 * is not kept beyond the call. Call the host from one thread at a time; `cancelled` is safe from any.
 */
#ifndef ETLAUTO_PLUGIN_H
#define ETLAUTO_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only if a member changes its meaning. The host refuses a plugin of another version. */
#define ETL_ABI_VERSION 1

enum { ETL_OK = 0, ETL_FAILED = 1 };

/* A value as text; NULL if `data` is. Dates are YYYY-MM-DD, times HH:MM:SS, booleans 0 or 1, bytes hexadecimal. */
typedef struct etl_text {
  const char* data;
  size_t size;
} etl_text;

/* The value for one ? in SQL. Whatever it holds, it never becomes syntax. */
typedef struct etl_argument {
  etl_text text;
  int32_t is_number;
} etl_argument;

/* The fields last until it returns. Anything but ETL_OK stops the query and fails the step. */
typedef int (*etl_row_handler)(void* user, const etl_text* fields, size_t count);

typedef struct etl_host etl_host;
struct etl_host {
  uint32_t size;
  uint32_t abi_version;
  void* context; /* the host's own */

  /* The step's options, as one JSON object. */
  const char* (*options)(const etl_host* host);
  /* One option: a string as it is, anything else as JSON; NULL if it is not given. */
  const char* (*option)(const etl_host* host, const char* key);
  /* The text of the file that the option "file" named when the job was applied, or NULL. */
  const char* (*attachment)(const etl_host* host);
  /* What ${expression} stands for, as in "TXDATE" or "TXDATE-1d:YYYYMMDD"; NULL if nothing. */
  const char* (*parameter)(const etl_host* host, const char* expression);
  /* The path of one of the delivery's data files, from 0; NULL after the last. */
  const char* (*file)(const etl_host* host, size_t index);

  void (*log)(const etl_host* host, const char* line);
  /* Raises an event without failing the step. */
  void (*warn)(const etl_host* host, const char* message);
  /* `fraction` is from 0 to 1, or negative if unknown. It may be called as often as one likes. */
  void (*progress)(const etl_host* host, int64_t rows, double fraction);
  /* Adds to one of the run's counts, such as "read", "inserted", "updated" or "deleted". */
  void (*count)(const etl_host* host, const char* name, int64_t amount);
  /* Not 0 once the run is killed or has timed out; the plugin should then return ETL_FAILED. */
  int (*cancelled)(const etl_host* host);
  /* Fails the step, whatever the plugin then returns. The first reason is kept. */
  void (*fail)(const etl_host* host, const char* reason);
  /* That reason, or NULL. */
  const char* (*error)(const etl_host* host);

  /* The warehouse, inside the step's transaction. An error in any of these fails the step, and so rolls all back.
   * `sql` is one statement, with ${...} for parameters and ? for arguments; it may not commit or roll back. */
  int (*execute)(const etl_host* host, const char* sql, const etl_argument* arguments, size_t count, int64_t* rows);
  /* The result may be of any size, and the handler may itself use the warehouse. */
  int (*query)(const etl_host* host, const char* sql, const etl_argument* arguments, size_t count,
               etl_row_handler handler, void* user);
  /* Checks the rows as a load does and adds them by the database's fastest path. `fields` holds row after row. */
  int (*insert)(const etl_host* host, const char* table, const char* const* columns, size_t column_count,
                const etl_text* fields, size_t row_count);
};

#define ETL_HOST_HAS(host, member) ((host)->size >= offsetof(etl_host, member) + sizeof((host)->member))

/* What a step does, which decides what happens when it is interrupted. */
enum {
  /* It changes only the warehouse. Its work commits with a ledger row, so it takes effect exactly once. */
  ETL_WRITES_WAREHOUSE = 1,
  /* It only queries the warehouse; what it writes there is rolled back. */
  ETL_READS_WAREHOUSE = 2,
  /* Running it twice does no harm. Without this or ETL_WRITES_WAREHOUSE, a step that was cut off has an unknown
   * effect, and is not tried again unless its job calls it idempotent. */
  ETL_REPEATABLE = 4
};

typedef struct etl_plugin {
  uint32_t size;
  uint32_t abi_version;
  uint32_t flags;
  /* The options it knows, ended by NULL; any other is then refused. NULL accepts all. */
  const char* const* option_keys;
  /* Optional. Checks the options, when a job is applied and before each run; parameters, files and the warehouse
   * are not to be used. */
  int (*check)(const etl_host* host);
  /* Optional. Runs before the transaction, each statement committing itself, and again in every attempt: the place
   * to create a table that may be missing. */
  int (*prepare)(const etl_host* host);
  int (*run)(const etl_host* host);
} etl_plugin;

__attribute__((visibility("default"))) const etl_plugin* etl_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
