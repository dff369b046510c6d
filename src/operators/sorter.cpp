#include "operators/sorter.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "operators/run_merge.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kMostRunBytes = std::size_t{8} << 20;
constexpr std::size_t kSortedChunkBytes = std::size_t{160} << 10;
// With less, making a column costs more than filling it; with more, merging wide rows passes its memory.
constexpr std::size_t kSortedColumnBytes = 512;

struct SortEntry {
  std::uint64_t high;
  std::uint64_t low;
  RowRef ref;

  KeyPrefix prefix() const { return KeyPrefix{high} << 64 | low; }
};

// Sorts by 16 bytes of the keys at a time, going further only among the rows that those leave equal.
class RunSort {
 public:
  explicit RunSort(const std::vector<Chunk>& chunks) {
    for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
      keys_.push_back(chunks[chunk].columns.back().get());
      for (std::uint32_t row = 0; row < chunks[chunk].rows; ++row) entries_.push_back({0, 0, {chunk, row}});
    }
  }

  std::vector<RowRef> sorted() {
    for (ties_.push_back({entries_, 0}); !ties_.empty();) {
      const Tie tie = ties_.back();
      ties_.pop_back();
      settle(tie);
    }
    std::vector<RowRef> rows;
    rows.reserve(entries_.size());
    for (const SortEntry& entry : entries_) rows.push_back(entry.ref);
    return rows;
  }

 private:
  struct Tie {
    std::span<SortEntry> entries;
    std::size_t equal_bytes;
  };

  void settle(const Tie& tie) {
    bool used_up = true;
    for (SortEntry& entry : tie.entries) {
      const std::string_view key = keys_[entry.ref.chunk]->bytes(entry.ref.row);
      used_up = used_up && key.size() <= tie.equal_bytes;
      const KeyPrefix prefix = prefix_of(key.substr(std::min(key.size(), tie.equal_bytes)));
      entry = {static_cast<std::uint64_t>(prefix >> 64), static_cast<std::uint64_t>(prefix), entry.ref};
    }
    // Equal keys keep the order they came in.
    for (SortEntry& entry : tie.entries.first(used_up ? tie.entries.size() : 0))
      entry = {entry.ref.chunk, entry.ref.row, entry.ref};
    boost::sort::pdqsort_branchless(
        tie.entries.begin(), tie.entries.end(),
        [](const SortEntry& left, const SortEntry& right) { return left.prefix() < right.prefix(); });
    for (std::size_t first = 0, end = 1; !used_up && first < tie.entries.size(); first = end++) {
      while (end < tie.entries.size() && tie.entries[end].prefix() == tie.entries[first].prefix()) ++end;
      if (end - first > 1)
        ties_.push_back({tie.entries.subspan(first, end - first), tie.equal_bytes + sizeof(KeyPrefix)});
    }
  }

  std::vector<const Column*> keys_;
  std::vector<SortEntry> entries_;
  std::vector<Tie> ties_;
};

}  // namespace

// Half the memory is for the runs being sorted, or the chunks being merged.
Sorter::Sorter(const Context& context, std::size_t memory, bool keep_keys)
    : memory_(memory),
      chunk_rows_(context.session.chunk_rows),
      keep_keys_(keep_keys),
      store_(context.scratch_folder(), memory / 2) {}

Sorter::~Sorter() = default;

void Sorter::add(Chunk rows, ColumnPtr keys) {
  if (rows.rows == 0) return;
  rows.columns.push_back(std::move(keys));
  width_ = rows.columns.size();
  pending_bytes_ += rows.footprint() + rows.rows * sizeof(SortEntry);
  pending_.push_back(std::move(rows));
  if (pending_bytes_ >= std::min(kMostRunBytes, memory_ / 4 / (core_count() + 2))) close_run();
}

void Sorter::close_run() {
  if (sorting_ > core_count()) keep_run();
  ++sorting_;
  work_.add([chunks = std::exchange(pending_, {}), bytes = std::exchange(pending_bytes_, 0),
             most_rows = chunk_rows_]() mutable {
    const std::vector<Chunk> input = std::move(chunks);
    const std::vector<RowRef> rows = RunSort(input).sorted();
    const std::size_t width = input[0].columns.size();
    const std::size_t chunk_bytes = std::max(kSortedChunkBytes, kSortedColumnBytes * width);
    return gather(input, rows, width, std::clamp<std::size_t>(chunk_bytes * rows.size() / bytes, 1, most_rows));
  });
}

void Sorter::keep_run() {
  --sorting_;
  const std::size_t first = store_.size();
  for (const Chunk& chunk : work_.take()) store_.add(chunk);
  runs_.push_back({first, store_.size()});
}

void Sorter::start_merging() {
  if (!pending_.empty()) close_run();
  while (!work_.empty()) keep_run();
  if (runs_.empty()) return;
  const std::size_t most_runs = std::max<std::size_t>(memory_ / 2 / (store_.footprint() / store_.size()), 2);
  // Neighbours are merged, to keep the order of equal keys, and no more of them than it takes.
  for (std::size_t at = 0; runs_.size() > most_runs; ++at) {
    if (at + 1 >= runs_.size()) at = 0;
    const std::size_t count = std::min({most_runs, runs_.size() - most_runs + 1, runs_.size() - at});
    RunMerge merge(store_, std::span(runs_).subspan(at, count), width_);
    const std::size_t first = store_.size();
    while (const auto chunk = merge.next()) {
      data::throw_if_cancelled();
      store_.add(*chunk);
    }
    const auto merged = runs_.begin() + static_cast<std::ptrdiff_t>(at);
    *merged = {first, store_.size()};
    runs_.erase(merged + 1, merged + static_cast<std::ptrdiff_t>(count));
  }
  merge_ = std::make_unique<RunMerge>(store_, runs_, keep_keys_ ? width_ : width_ - 1);
}

std::optional<Chunk> Sorter::next() {
  if (!merge_) start_merging();
  return merge_ ? merge_->next() : std::nullopt;
}

}  // namespace etl::flow
