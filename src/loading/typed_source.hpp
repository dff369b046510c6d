#pragma once

#include "rows/batch.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// A source whose values have types already, so that most need not go through text.
class TypedSource : public RowSource {
 public:
  // Fills the batch's first columns by the mapping's rules, if each of its next rows fits them as it is. Otherwise
  // those rows are left for `next`.
  virtual bool next_typed(Batch& batch) = 0;
};

}  // namespace etl::data
