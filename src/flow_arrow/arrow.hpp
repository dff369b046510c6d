#pragma once

// Chunks to and from the Arrow C Data Interface.

#include "etlauto/operator.h"
#include "expression/chunk.hpp"

namespace etl::flow {

// Whoever gets these releases them. Text, bytes, integers, floats, times and timestamps are not copied.
ArrowSchema export_schema(const Schema& fields);
ArrowArray export_rows(const Chunk& chunk, const Schema& fields);

// Reads arrays of one schema. Throws for a type that flows lack, and for a value that its type cannot hold.
class ArrowImport {
 public:
  explicit ArrowImport(const ArrowSchema& schema);

  const Schema& fields() const { return fields_; }
  Chunk copy(const ArrowArray& rows) const;

 private:
  Schema fields_;
  std::vector<std::string> formats_;
};

}  // namespace etl::flow
