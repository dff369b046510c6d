#pragma once

#include "expression/chunk.hpp"

namespace etl::flow {

// Puts the field in place of one of its name, or else at the end, and returns its position.
inline std::size_t set_field(Schema& fields, Field field) {
  const std::size_t position = data::find_field(fields, field.name).value_or(fields.size());
  if (position == fields.size()) fields.emplace_back();
  fields[position] = std::move(field);
  return position;
}

inline void set_column(Chunk& chunk, std::size_t position, ColumnPtr column) {
  if (position >= chunk.columns.size()) chunk.columns.resize(position + 1);
  chunk.columns[position] = std::move(column);
}

}  // namespace etl::flow
