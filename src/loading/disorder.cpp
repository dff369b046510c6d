#include "loading/disorder.hpp"

namespace etl::data {
namespace {

bool steps_back(const Batch& batch, std::span<const std::size_t> keys, std::size_t row) {
  for (const std::size_t key : keys) {
    const Column& column = batch.columns[key];
    const auto order = column.holds_bytes() ? column.bytes(row) <=> column.bytes(row - 1)
                                            : column.number(row) <=> column.number(row - 1);
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return false;
}

}  // namespace

void Disorder::add(const Batch& batch, std::span<const std::size_t> keys) {
  rows_ += batch.rows;
  for (const Column& column : batch.columns) text_bytes_ += column.holds_bytes() ? column.offsets()[batch.rows] : 0;
  for (std::size_t row = 1; row < batch.rows; ++row) steps_back_ += steps_back(batch, keys, row) ? 1 : 0;
}

// Each step back may begin another sweep of the target. Few rows, or long ones, share few pages in any order.
bool Disorder::worth_sorting() const {
  constexpr std::size_t kFewRows = 10'000;
  constexpr std::size_t kLongRow = 1000;
  constexpr std::size_t kFewSweeps = 16;
  return rows_ >= kFewRows && text_bytes_ < rows_ * kLongRow && steps_back_ > kFewSweeps;
}

}  // namespace etl::data
