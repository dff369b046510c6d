#pragma once

#include "base/object_reader.hpp"
#include "operators/key_index.hpp"
#include "operators/projection.hpp"
#include "operators/sorter.hpp"

namespace etl::flow {

// Rows of a side in memory, found by their keys.
struct SideTable {
  // The chunks end in their places and their keys. With none, the table has no rows, and its columns the types of
  // `fields`.
  SideTable(std::vector<Chunk> chunks, const Schema& fields);

  Chunk rows;  // with their places last
  ColumnPtr keys;
  KeyIndex index;
  RowList first;  // row, for each key
  RowList next;   // row with the same key, for each row
};

// What "join" and "lookup" share: bringing each row together with the side's rows that have its key. A side that fits
// in memory is one table, which the rows pass by. Otherwise both are sorted by key and matched a stretch of keys at a
// time, and the result is sorted back, so that it is the same either way.
class MatchingOperator : public Operator {
 public:
  void start(Port& port) override;
  void push(const Chunk& chunk, Port& port) override;
  void finish(Port& port) override;

 protected:
  explicit MatchingOperator(const ObjectReader& options);

  bool has_keys() const { return !own_expressions_.empty(); }
  void bind_keys(Binding& binding);
  void mark_keys(Needs& input, Needs& side) const;
  // Whether the side's field is one of the keys.
  bool is_side_key(const Field& field) const;
  const Schema& key_fields() const { return own_keys_.fields(); }
  // The keys of one of the rows, for a message.
  std::string describe_key(const Chunk& rows, std::size_t row) const;

  // What the table keeps of a chunk of the side, and its fields.
  virtual Chunk keep(const Chunk& side) const = 0;
  Schema kept_fields_;
  virtual void adopt(const SideTable& table) = 0;
  // `groups` has the number of each row's key in the table, or kNoRow.
  virtual void match(const Chunk& rows, const RowList& groups, const SideTable& table, Port& port) = 0;
  // After the last row that can match this table.
  virtual void leave(const SideTable& /*table*/, Port& /*port*/) {}

  // For `match`: these results stem from these of its rows.
  void deliver(const Chunk& results, const RowList& rows, Port& port);
  // For `leave`: these results stem from these of the table's rows alone. They come last, in the side's order.
  void deliver_unmatched(const Chunk& results, const RowList& rows, const SideTable& table, Port& port);

  // The results go by key instead.
  bool sorted_ = false;

 private:
  ColumnPtr keys_of(const Chunk& values, char null_mark) const;
  Chunk keyed_side(const Chunk& chunk, std::int64_t place) const;
  void probe(const Chunk& rows, Port& port);
  void match_sorted(Port& port);

  std::vector<Expression> own_expressions_;
  std::vector<Expression> side_expressions_;
  bool nulls_match_;
  const Context* context_ = nullptr;
  Projection own_keys_;
  Projection side_keys_;
  std::optional<SideTable> table_;
  std::optional<Sorter> side_by_key_;
  std::optional<Sorter> rows_by_key_;
  std::optional<Sorter> results_;
  std::int64_t place_ = 0;
  // Of the rows being matched.
  ColumnPtr places_;
  ColumnPtr keys_;
};

}  // namespace etl::flow
