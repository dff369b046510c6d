#include "expression/faults.hpp"

namespace etl::flow {

void Faults::blame(const std::string& field) {
  for (auto& entry : rows_) {
    if (entry.second.field.empty()) entry.second.field = field;
  }
}

RowList Faults::bad_rows() const {
  RowList list;
  list.reserve(rows_.size());
  for (const auto& entry : rows_) list.push_back(entry.first);
  return list;
}

Chunk Faults::spare(const Chunk& chunk) const {
  if (rows_.empty()) return chunk;
  RowList good;
  good.reserve(chunk.rows);
  auto bad = rows_.begin();
  for (std::uint32_t row = 0; row < chunk.rows; ++row) {
    if (bad != rows_.end() && bad->first == row) {
      ++bad;
    } else {
      good.push_back(row);
    }
  }
  return take(chunk, good);
}

}  // namespace etl::flow
