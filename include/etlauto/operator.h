/* The interface between a flow and an operator of one's own.
 *
 * An operator is a shared library NAME.so in the home's plugins folder that exports etl_operator_entry. A flow uses it
 * with {"operator": "NAME", "options": {...}}. Rows pass both ways as struct arrays of the Arrow C Data Interface, so
 * any Arrow library can read and make them. All calls come from one thread. Both tables start with their size and
 * only ever grow at the end.
 */
#ifndef ETLAUTO_OPERATOR_H
#define ETLAUTO_OPERATOR_H

#include "etlauto/plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The two structures of the Arrow C Data Interface, whose names and layout its specification fixes. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

#endif

typedef struct etl_flow etl_flow;
struct etl_flow {
  uint32_t size;
  uint32_t abi_version;
  void* context; /* the flow's own */
  void* state;   /* the operator's own, for this step; NULL at first */

  /* As for a plugin: one of the step's "options", a string as it is and anything else as JSON; and a parameter. Each
   * is NULL if there is none. */
  const char* (*option)(etl_flow* flow, const char* key);
  const char* (*parameter)(etl_flow* flow, const char* expression);
  void (*log)(etl_flow* flow, const char* line);
  /* Fails the flow, whatever the operator then returns. */
  void (*fail)(etl_flow* flow, const char* reason);

  /* During `bind`: the fields of the rows that it will emit. It is read and not released. */
  int (*declare)(etl_flow* flow, const struct ArrowSchema* output);
  /* During `push` and `finish`. The rows are copied and not released. After ETL_FAILED the operator should return. */
  int (*emit)(etl_flow* flow, const struct ArrowArray* rows);
  /* During `push`: sends a row of its input, counted from 0, down the step's error route. */
  void (*reject)(etl_flow* flow, int64_t row, const char* reason);
};

typedef struct etl_operator {
  uint32_t size;
  uint32_t abi_version;
  /* Checks the options and the input's fields, of which a source has none, and declares the output's. It also runs
   * when a flow is only checked. Here and in `push` the operator may move the structure to keep it, as Arrow says;
   * otherwise the flow releases it. */
  int (*bind)(etl_flow* flow, struct ArrowSchema* input);
  /* Optional for a source. */
  int (*push)(etl_flow* flow, struct ArrowArray* rows);
  /* Optional. After the last row; a source does all its work here. */
  int (*finish)(etl_flow* flow);
  /* Optional. Frees the state, however the flow ended. */
  void (*close)(etl_flow* flow);
} etl_operator;

__attribute__((visibility("default"))) const etl_operator* etl_operator_entry(void);

#ifdef __cplusplus
}
#endif

#endif
