/* An operator that keeps its last batch past the call, as Arrow allows, and emits each batch one call late. With the
 * option "format" it declares its first field wrongly. */

#include <etlauto/operator.h>
#include <stdlib.h>

static int bind(etl_flow* flow, struct ArrowSchema* input) {
  flow->state = calloc(1, sizeof(struct ArrowArray));
  if (flow->option(flow, "format") != NULL) input->children[0]->format = flow->option(flow, "format");
  return flow->declare(flow, input);
}

static int emit_kept(etl_flow* flow) {
  struct ArrowArray* kept = flow->state;
  if (kept->release == NULL) return ETL_OK;
  const int status = flow->emit(flow, kept);
  kept->release(kept);
  return status;
}

static int push(etl_flow* flow, struct ArrowArray* rows) {
  if (emit_kept(flow) != ETL_OK) return ETL_FAILED;
  *(struct ArrowArray*)flow->state = *rows;
  rows->release = NULL;
  return ETL_OK;
}

static void close_step(etl_flow* flow) {
  struct ArrowArray* kept = flow->state;
  if (kept->release != NULL) kept->release(kept);
  free(kept);
}

const etl_operator* etl_operator_entry(void) {
  static const etl_operator table = {sizeof table, ETL_ABI_VERSION, bind, push, emit_kept, close_step};
  return &table;
}
