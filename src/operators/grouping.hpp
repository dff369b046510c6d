#pragma once

#include "operators/key_index.hpp"
#include "operators/projection.hpp"
#include "operators/sorter.hpp"
#include "operators/totals.hpp"

namespace etl::flow {

// How rows become groups. Its work is on "values": the keys, then each total's argument, then each one's condition.
struct GroupPlan {
  GroupPlan() = default;
  // `conditions` is empty, or has for each total the rows that count for it.
  GroupPlan(Projection keys, const std::vector<BoundTotal>& totals,
            const std::vector<BoundExpression>& conditions = {});

  Projection values;
  Schema keys;
  Schema fields;  // the keys and the totals
  std::vector<std::function<std::unique_ptr<Accumulator>()>> starts;
  bool conditional = false;
};

// The groups that are still open: each one's keys as they first came, and its totals.
class OpenGroups {
 public:
  explicit OpenGroups(const GroupPlan& plan);

  std::size_t size() const { return size_; }
  std::size_t footprint() const;
  // A row whose number is the next free one opens a group, and one with kNoRow is passed over.
  void add(const Chunk& values, const RowList& numbers);
  Chunk results(std::size_t first, std::size_t count);
  void drop_first(std::size_t count);

 private:
  const GroupPlan& plan_;
  std::vector<Column> keys_;
  std::vector<std::unique_ptr<Accumulator>> totals_;
  std::size_t size_ = 0;
};

// Numbers the stretches of equal keys, across chunks.
class Stretches {
 public:
  // The stretch that was open before the chunk is 0, if there was one.
  RowList number(const Column& keys);

 private:
  std::optional<std::string> last_;
};

using ChunkSink = std::function<void(const Chunk&)>;

class Grouping {
 public:
  virtual ~Grouping() = default;

  virtual void add(const Chunk& values, const ChunkSink& emit) = 0;
  virtual void finish(const ChunkSink& emit) = 0;
};

// Both give the groups in the order of their first rows. The first ends a group where the keys change.
std::unique_ptr<Grouping> group_adjacent(const GroupPlan& plan);
std::unique_ptr<Grouping> group_anywhere(const GroupPlan& plan, const Context& context, std::size_t memory);

}  // namespace etl::flow
