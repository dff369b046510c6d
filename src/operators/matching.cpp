#include "operators/matching.hpp"

#include <algorithm>
#include <utility>

#include "flow/registry.hpp"
#include "operators/gather.hpp"
#include "operators/keys.hpp"

namespace etl::flow {
namespace {

// The index and the copy into one chunk take as much again, and more.
constexpr std::size_t kTableShare = 4;
constexpr char kOwnNullMark = 1;
constexpr char kSideNullMark = 2;
// Unmatched rows of the side are placed from here on.
constexpr std::int64_t kAfterAllRows = std::int64_t{1} << 62;

Chunk without_last(Chunk chunk, std::size_t count) {
  chunk.columns.resize(chunk.columns.size() - count);
  return chunk;
}

// Takes rows, a part of a chunk at a time, while `belongs` says so of their keys.
template <typename Belongs, typename Take>
void take_while(KeyedCursor& cursor, Belongs belongs, Take take_rows) {
  while (!cursor.at_end() && belongs(cursor.key())) {
    const Chunk chunk = cursor.chunk();
    const std::size_t first = cursor.row();
    std::size_t count = 0;
    do {
      cursor.advance();
    } while (++count < chunk.rows - first && belongs(cursor.key()));
    take_rows(slice(chunk, first, count));
  }
}

}  // namespace

SideTable::SideTable(std::vector<Chunk> chunks, const Schema& fields) {
  if (chunks.empty()) {
    chunks.emplace_back();
    for (const Field& field : fields) chunks[0].columns.push_back(std::make_shared<Column>(field.type, 0));
    for (const Type& type : {kInteger, kBinary}) chunks[0].columns.push_back(std::make_shared<Column>(type, 0));
  }
  rows = concatenate(chunks);
  chunks.clear();
  keys = rows.columns.back();
  rows.columns.pop_back();
  const RowList numbers = index.add(*keys);
  first.assign(index.size(), kNoRow);
  next.resize(rows.rows);
  for (std::size_t row = rows.rows; row-- > 0;) next[row] = std::exchange(first[numbers[row]], row);
}

MatchingOperator::MatchingOperator(const ObjectReader& options)
    : own_expressions_(read_expressions(options, "on")),
      side_expressions_(options.has("equals") ? read_expressions(options, "equals") : own_expressions_),
      nulls_match_(options.flag("nulls_match")) {
  if (side_expressions_.size() != own_expressions_.size()) options.reject("equals", "must list as many keys as \"on\"");
}

void MatchingOperator::bind_keys(Binding& binding) {
  context_ = &binding.context;
  binding.memory_claims = 1;
  side_keys_ = Projection(side_expressions_, binding.require_side(), context_->scope);
  own_keys_ = Projection(own_expressions_, binding.input, context_->scope);
  align(own_keys_, side_keys_);
}

void MatchingOperator::mark_keys(Needs& input, Needs& side) const {
  own_keys_.mark(input);
  side_keys_.mark(side);
}

bool MatchingOperator::is_side_key(const Field& field) const {
  return data::find_field(side_keys_.fields(), field.name).has_value();
}

std::string MatchingOperator::describe_key(const Chunk& rows, std::size_t row) const {
  Faults none;
  const Chunk values = own_keys_.evaluate(slice(rows, row, 1), none);
  std::string text;
  std::string scratch;
  for (std::size_t i = 0; i < values.columns.size(); ++i) {
    const Cell cell = values.cell(0, i);
    text.append(i == 0 ? "" : ", ")
        .append(cell.null ? "NULL" : data::shown(cell_text(cell, key_fields()[i].type, scratch)));
  }
  return text;
}

// A key with a NULL gets an ending that only its own side has, so that it matches nothing.
ColumnPtr MatchingOperator::keys_of(const Chunk& values, char null_mark) const {
  ColumnPtr keys = encode_keys(values, key_fields());
  if (nulls_match_ || std::ranges::none_of(values.columns, &Column::has_nulls)) return keys;
  auto marked = std::make_shared<Column>(kBinary, values.rows);
  marked->reserve_bytes(keys->offsets()[values.rows] + values.rows);
  for (std::size_t row = 0; row < values.rows; ++row) {
    marked->set_bytes(row, keys->bytes(row));
    if (std::ranges::any_of(values.columns, [&](const ColumnPtr& column) { return column->is_null(row); })) {
      marked->data()[marked->offsets()[row + 1]++] = null_mark;
    }
  }
  return marked;
}

Chunk MatchingOperator::keyed_side(const Chunk& chunk, std::int64_t place) const {
  return beside(keep(chunk),
                {0, {count_from(place, chunk.rows), keys_of(side_keys_.evaluate_or_fail(chunk), kSideNullMark)}});
}

void MatchingOperator::start(Port& port) {
  const ChunkStore& side = port.side(0);
  std::vector<Chunk> chunks;
  std::size_t bytes = 0;
  std::int64_t place = kAfterAllRows;
  for (std::size_t i = 0; i < side.size(); ++i) {
    chunks.push_back(keyed_side(side.at(i), place));
    place += static_cast<std::int64_t>(chunks.back().rows);
    bytes += chunks.back().footprint();
    if (bytes <= port.memory() / kTableShare || !has_keys()) continue;
    if (!side_by_key_) side_by_key_.emplace(*context_, port.memory() / 3, true);
    for (const Chunk& chunk : std::exchange(chunks, {}))
      side_by_key_->add(without_last(chunk, 1), chunk.columns.back());
  }
  if (side_by_key_ || sorted_) results_.emplace(*context_, port.memory() / 3);
  if (side_by_key_) {
    rows_by_key_.emplace(*context_, port.memory() / 3, true);
  } else {
    adopt(table_.emplace(std::move(chunks), kept_fields_));
  }
}

void MatchingOperator::push(const Chunk& chunk, Port& port) {
  Chunk rows = chunk;
  keys_ = keys_of(own_keys_.evaluate(rows, port), kOwnNullMark);
  if (table_) return probe(rows, port);
  rows_by_key_->add(beside(rows, {0, {count_from(place_, rows.rows)}}), keys_);
  place_ += static_cast<std::int64_t>(rows.rows);
}

void MatchingOperator::probe(const Chunk& rows, Port& port) { match(rows, table_->index.find(*keys_), *table_, port); }

void MatchingOperator::match_sorted(Port& port) {
  KeyedCursor side([this] { return side_by_key_->next(); });
  KeyedCursor rows([this] { return rows_by_key_->next(); });
  do {
    std::vector<Chunk> chunks;
    std::size_t bytes = 0;
    std::string last;
    // The rows of one key are never parted.
    const auto fits = [&](std::string_view key) {
      if (bytes > port.memory() / kTableShare / 2 && key != last) return false;
      last = key;
      return true;
    };
    take_while(side, fits, [&](const Chunk& chunk) { bytes += chunks.emplace_back(chunk).footprint(); });
    adopt(table_.emplace(std::move(chunks), kept_fields_));
    take_while(
        rows, [&](std::string_view key) { return side.at_end() || key <= last; },
        [&](const Chunk& chunk) {
          keys_ = chunk.columns.back();
          places_ = chunk.columns[chunk.columns.size() - 2];
          probe(without_last(chunk, 2), port);
        });
    leave(*table_, port);
  } while (!side.at_end());
}

void MatchingOperator::finish(Port& port) {
  side_by_key_ ? match_sorted(port) : leave(*table_, port);
  table_.reset();
  side_by_key_.reset();
  rows_by_key_.reset();
  while (const auto chunk = results_ ? results_->next() : std::nullopt) port.emit(*chunk);
  results_.reset();
}

void MatchingOperator::deliver(const Chunk& results, const RowList& rows, Port& port) {
  if (!results_) return port.emit(results);
  results_->add(results, sorted_ ? take(*keys_, rows) : encode_numbers(take(*places_, rows), rows.size()));
}

void MatchingOperator::deliver_unmatched(const Chunk& results, const RowList& rows, const SideTable& table,
                                         Port& port) {
  if (!results_) return port.emit(results);
  results_->add(
      results, sorted_ ? take(*table.keys, rows) : encode_numbers(take(*table.rows.columns.back(), rows), rows.size()));
}

}  // namespace etl::flow
