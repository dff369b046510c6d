#include "operators/grouping.hpp"

#include <algorithm>
#include <numeric>

#include "operators/keys.hpp"

namespace etl::flow {
namespace {

class AdjacentGrouping final : public Grouping {
 public:
  explicit AdjacentGrouping(const GroupPlan& plan) : plan_(plan), groups_(plan) {}

  void add(const Chunk& values, const ChunkSink& emit) override {
    groups_.add(values, stretches_.number(*encode_keys(values, plan_.keys)));
    if (groups_.size() > 1) close(groups_.size() - 1, emit);
  }
  void finish(const ChunkSink& emit) override { close(groups_.size(), emit); }

 private:
  void close(std::size_t count, const ChunkSink& emit) {
    if (count > 0) emit(groups_.results(0, count));
    groups_.drop_first(count);
  }

  const GroupPlan& plan_;
  OpenGroups groups_;
  Stretches stretches_;
};

// When memory is full, no further group is opened. The rows of the others are sorted by key and grouped afterwards,
// and those groups are sorted back into the order of their first rows.
class HashGrouping final : public Grouping {
 public:
  HashGrouping(const GroupPlan& plan, const Context& context, std::size_t memory)
      : plan_(plan), context_(context), memory_(memory), groups_(std::in_place, plan) {}

  void add(const Chunk& values, const ChunkSink& /*emit*/) override {
    const ColumnPtr keys = encode_keys(values, plan_.keys);
    const RowList numbers = overflow_ ? index_.find(*keys) : index_.add(*keys);
    groups_->add(values, numbers);
    if (overflow_) {
      RowList strangers;
      for (std::uint32_t row = 0; row < values.rows; ++row) {
        if (numbers[row] == kNoRow) strangers.push_back(row);
      }
      overflow_->add(beside(take(values, strangers), {0, {count_from(set_aside_, strangers.size())}}),
                     take(*keys, strangers));
      set_aside_ += std::ssize(strangers);
    } else if (index_.footprint() + groups_->footprint() > memory_ / 3) {
      // A third, as the next growth would double it.
      overflow_.emplace(context_, memory_ / 2, true);
    }
  }

  void finish(const ChunkSink& emit) override {
    index_ = {};
    const std::size_t step = context_.session.chunk_rows;
    for (std::size_t first = 0; first < groups_->size(); first += step) {
      emit(groups_->results(first, std::min(step, groups_->size() - first)));
    }
    groups_.emplace(plan_);
    if (overflow_) finish_overflow(emit);
  }

 private:
  void finish_overflow(const ChunkSink& emit) {
    Sorter in_order(context_, memory_ / 2);
    Stretches stretches;
    std::vector<std::int64_t> first_rows;
    const auto close = [&](std::size_t count) {
      auto places = std::make_shared<Column>(kInteger, count);
      std::copy_n(first_rows.begin(), count, places->numbers());
      in_order.add(groups_->results(0, count), encode_numbers(places, count));
      groups_->drop_first(count);
      first_rows.erase(first_rows.begin(), first_rows.begin() + static_cast<std::ptrdiff_t>(count));
    };
    while (const auto chunk = overflow_->next()) {
      const RowList numbers = stretches.number(*chunk->columns.back());
      for (std::size_t row = 0; row < chunk->rows; ++row) {
        if (numbers[row] == first_rows.size()) first_rows.push_back(chunk->columns[plan_.values.size()]->number(row));
      }
      groups_->add(*chunk, numbers);
      close(groups_->size() - 1);
    }
    close(groups_->size());
    overflow_.reset();
    while (const auto chunk = in_order.next()) emit(*chunk);
  }

  const GroupPlan& plan_;
  const Context& context_;
  std::size_t memory_;
  KeyIndex index_;
  std::optional<OpenGroups> groups_;
  std::optional<Sorter> overflow_;
  std::int64_t set_aside_ = 0;
};

}  // namespace

GroupPlan::GroupPlan(Projection keys, const std::vector<BoundTotal>& totals,
                     const std::vector<BoundExpression>& conditions)
    : values(std::move(keys)), keys(values.fields()), fields(values.fields()), conditional(!conditions.empty()) {
  for (const BoundTotal& total : totals) {
    values.add(total.argument, total.field.name);
    fields.push_back(total.field);
    starts.push_back(total.start);
  }
  for (const BoundExpression& condition : conditions) values.add(condition, {});
}

OpenGroups::OpenGroups(const GroupPlan& plan) : plan_(plan) {
  for (const Field& key : plan.keys) keys_.emplace_back(key.type, 0);
  for (const auto& start : plan.starts) totals_.push_back(start());
}

std::size_t OpenGroups::footprint() const {
  std::size_t bytes = 0;
  for (const Column& key : keys_) bytes += key.footprint();
  for (const auto& total : totals_) bytes += total->footprint();
  return bytes;
}

void OpenGroups::add(const Chunk& values, const RowList& numbers) {
  for (std::size_t row = 0; row < values.rows; ++row) {
    if (numbers[row] != size_) continue;
    ++size_;
    for (std::size_t i = 0; i < keys_.size(); ++i) keys_[i].add(values.cell(row, i));
  }
  RowList chosen;
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    if (plan_.conditional) {
      const Column& condition = *values.columns[keys_.size() + totals_.size() + i];
      chosen = numbers;
      for (std::size_t row = 0; row < values.rows; ++row)
        chosen[row] = condition.number(row) != 0 ? chosen[row] : kNoRow;
    }
    totals_[i]->add(*values.columns[keys_.size() + i], plan_.conditional ? chosen : numbers, size_);
  }
}

Chunk OpenGroups::results(std::size_t first, std::size_t count) {
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), first);
  Chunk chunk{count};
  for (const Column& key : keys_) chunk.columns.push_back(take(key, rows));
  for (const auto& total : totals_) {
    try {
      chunk.columns.push_back(total->results(first, count));
    } catch (const RowError& error) {
      fail("{}: {}", plan_.fields[chunk.columns.size()].name, error.what());
    }
  }
  return chunk;
}

void OpenGroups::drop_first(std::size_t count) {
  if (count == 0) return;
  size_ -= count;
  RowList rest(size_);
  std::iota(rest.begin(), rest.end(), count);
  for (Column& key : keys_) key = *take(key, rest);
  for (const auto& total : totals_) total->drop_first(count);
}

RowList Stretches::number(const Column& keys) {
  RowList numbers(keys.size());
  std::uint32_t number = 0;
  std::optional<std::string_view> previous = last_;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (previous && *previous != keys.bytes(row)) ++number;
    numbers[row] = number;
    previous = keys.bytes(row);
  }
  if (keys.size() > 0) last_ = *previous;
  return numbers;
}

std::unique_ptr<Grouping> group_adjacent(const GroupPlan& plan) { return std::make_unique<AdjacentGrouping>(plan); }

std::unique_ptr<Grouping> group_anywhere(const GroupPlan& plan, const Context& context, std::size_t memory) {
  return std::make_unique<HashGrouping>(plan, context, memory);
}

}  // namespace etl::flow
