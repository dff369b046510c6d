// {"group": ["city"], "totals": ["calls = count()", "fees = sum(fee)"]}

#include <algorithm>

#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/group_operator.hpp"
#include "operators/keys.hpp"

namespace etl::flow {
namespace {

class Group : public GroupOperator {
 public:
  explicit Group(const ObjectReader& options)
      : GroupOperator(options),
        keys_(read_assignments(options, "group")),
        empty_row_(options.flag("empty_row", keys_.empty())) {
    for (const Assignment& total : read_assignments(options, "totals")) totals_.emplace_back(total);
  }

  Schema bind(Binding& binding) override {
    const Scope& scope = binding.context.scope;
    std::vector<BoundTotal> totals;
    totals.reserve(totals_.size());
    for (const Total& total : totals_) totals.push_back(total.bind(binding.input, scope));
    return adopt({Projection(keys_, binding.input, scope), totals}, binding);
  }

  void open(Port& port) override {
    GroupOperator::open(port);
    emit_ = [this, &port](const Chunk& groups) {
      empty_row_ = false;
      port.emit(groups);
    };
  }

  void finish(Port& port) override {
    GroupOperator::finish(port);
    if (!empty_row_) return;
    Chunk row{1};
    for (const Field& key : plan_.keys) row.columns.push_back(repeated(key.type, {}, 1));
    for (const auto& start : plan_.starts) row.columns.push_back(start()->results(0, 1));
    port.emit(row);
  }

 private:
  std::vector<Assignment> keys_;
  std::vector<Total> totals_;
  bool empty_row_;
};

// Gives every row, with its group's totals. The rows of the open group wait, on disk if need be.
class GroupKeepingRows final : public Group {
 public:
  explicit GroupKeepingRows(const ObjectReader& options) : Group(options) {
    if (!adjacent_) options.reject("keep_rows", "needs \"adjacent\": true, after a sort by the same keys");
  }

  Schema bind(Binding& binding) override {
    const Schema grouped = Group::bind(binding);
    binding.memory_claims = 1;
    Schema fields = binding.input;
    fields.insert(fields.end(), grouped.begin() + std::ssize(plan_.keys), grouped.end());
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  void prune(const std::vector<Needs>& /*outputs*/, Needs& /*input*/, std::vector<Needs>& /*sides*/) override {}

  void open(Port& port) override {
    groups_.emplace(plan_);
    waiting_.emplace(context_->scratch_folder(), port.memory());
  }

  void push(const Chunk& chunk, Port& port) override {
    Chunk rows = chunk;
    const Chunk values = plan_.values.evaluate(rows, port);
    if (rows.rows == 0) return;
    RowList numbers = stretches_.number(*encode_keys(values, plan_.keys));
    groups_->add(values, numbers);
    const std::size_t closed = groups_->size() - 1;
    const std::size_t done = std::ranges::find(numbers, closed) - numbers.begin();
    numbers.resize(done);
    if (closed > 0) emit_with_totals(slice(rows, 0, done), close(closed, port), numbers, port);
    waiting_->add(slice(rows, done, rows.rows - done));
  }

  void finish(Port& port) override {
    if (groups_->size() > 0) close(1, port);
  }

 private:
  static void emit_with_totals(const Chunk& rows, const Chunk& totals, const RowList& groups, Port& port) {
    for (const Piece piece : pieces_to_take(totals, groups))
      port.emit(beside(piece.of(rows), take(totals, piece.of(groups))));
  }

  // Emits the rows that waited, which are of the first group, and returns the totals.
  Chunk close(std::size_t count, Port& port) {
    Chunk totals = groups_->results(0, count);
    totals.columns.erase(totals.columns.begin(), totals.columns.begin() + std::ssize(plan_.keys));
    groups_->drop_first(count);
    for (std::size_t i = 0; i < waiting_->size(); ++i) {
      const Chunk rows = waiting_->take(i);
      emit_with_totals(rows, totals, RowList(rows.rows, 0), port);
    }
    waiting_->clear();
    return totals;
  }

  std::optional<OpenGroups> groups_;
  Stretches stretches_;
  std::optional<ChunkStore> waiting_;
};

const OperatorKind kGroup({"group",
                           {"totals", "adjacent", "keep_rows", "empty_row"},
                           Role::Follower,
                           [](const ObjectReader& options, Context& /*context*/) -> OperatorPtr {
                             if (options.flag("keep_rows")) return std::make_unique<GroupKeepingRows>(options);
                             return std::make_unique<Group>(options);
                           }});

}  // namespace
}  // namespace etl::flow
