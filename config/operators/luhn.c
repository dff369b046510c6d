/* A flow operator: {"operator": "luhn", "options": {"field": "card"}} passes on the rows whose number has a right
 * check digit, and rejects the others. Build it with: cc -shared -fPIC -o luhn.so luhn.c */

#include <etlauto/operator.h>
#include <stdlib.h>
#include <string.h>

static int has_check_digit(const char* digits, int32_t count) {
  int sum = 0;
  for (int32_t i = 0; i < count; ++i) {
    const int digit = digits[count - 1 - i] - '0';
    if (digit < 0 || digit > 9) return 0;
    sum += i % 2 == 0 ? digit : digit * 2 % 10 + digit / 5;
  }
  return count > 1 && sum % 10 == 0;
}

static int bind(etl_flow* flow, struct ArrowSchema* input) {
  const char* name = flow->option(flow, "field");
  for (int64_t i = 0; name != NULL && i < input->n_children; ++i) {
    if (strcmp(input->children[i]->name, name) != 0 || strcmp(input->children[i]->format, "u") != 0) continue;
    int64_t* position = malloc(sizeof *position);
    if (position == NULL) return ETL_FAILED;
    *position = i;
    flow->state = position;
    return flow->declare(flow, input);
  }
  flow->fail(flow, "\"field\" must name a text field");
  return ETL_FAILED;
}

/* Each stretch of good rows is emitted as a view of the input. */
static int push(etl_flow* flow, struct ArrowArray* rows) {
  const struct ArrowArray* numbers = rows->children[*(const int64_t*)flow->state];
  const int32_t* offsets = numbers->buffers[1];
  const char* text = numbers->buffers[2];
  struct ArrowArray good = *rows;
  for (int64_t row = 0; row <= rows->length; ++row) {
    if (row < rows->length && has_check_digit(text + offsets[row], offsets[row + 1] - offsets[row])) continue;
    good.length = row - good.offset;
    if (flow->emit(flow, &good) != ETL_OK) return ETL_FAILED;
    good.offset = row + 1;
    if (row < rows->length) flow->reject(flow, row, "the check digit is wrong");
  }
  return ETL_OK;
}

static void close_step(etl_flow* flow) { free(flow->state); }

const etl_operator* etl_operator_entry(void) {
  static const etl_operator table = {sizeof table, ETL_ABI_VERSION, bind, push, NULL, close_step};
  return &table;
}
