// {"join": "left", "with": "customers", "on": ["customer_id"], "equals": ["id"]}

#include <algorithm>

#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/matching.hpp"

namespace etl::flow {
namespace {

class Join final : public MatchingOperator {
 public:
  explicit Join(const ObjectReader& options)
      : MatchingOperator(options),
        style_(
            static_cast<Style>(options.choice("join", {"inner", "left", "right", "full", "cross", "semi", "anti"}))) {
    if (options.has("take")) assignments_ = read_assignments(options, "take");
    if (options.has("where")) where_ = read_expression(options, "where");
    if (style_ == Style::Cross && has_keys()) options.reject("on", "has no meaning for a cross join");
    if (style_ != Style::Cross && !options.has("on") && !where_) options.reject("on", "or \"where\" is required");
    sorted_ = options.flag("sorted") && keeps_side();
  }

  Schema bind(Binding& binding) override {
    bind_keys(binding);
    const Scope& scope = binding.context.scope;
    const Schema& side = binding.sides[0];
    input_ = binding.input;
    chunk_rows_ = binding.context.session.chunk_rows;
    if (assignments_) taken_ = Projection(*assignments_, side, scope);
    for (std::size_t i = 0; !assignments_ && i < side.size(); ++i) take_by_default(side, i, scope);
    kept_fields_ = taken_.fields();
    Schema both = input_;
    both.insert(both.end(), kept_fields_.begin(), kept_fields_.end());
    if (where_) {
      condition_ = where_->bind_condition(both, scope);
      binding.context.session.trail.filters.push_back(where_->text());
    }
    if (only_filters()) return input_;
    require_distinct_names(both, scope);
    for (Field& field : both) field.nullable = field.nullable || (style_ != Style::Inner && style_ != Style::Cross);
    return both;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& sides) override {
    Needs used = outputs[0];
    used.resize(input.size() + taken_.size());
    if (condition_) condition_->mark(used);
    input.assign(used.begin(), used.begin() + std::ssize(input));
    sides[0].assign(sides[0].size(), false);
    taken_.prune(used, input.size(), sides[0]);
    mark_keys(input, sides[0]);
  }

 private:
  enum class Style : std::uint8_t { Inner, Left, Right, Full, Cross, Semi, Anti };

  bool keeps_own() const { return style_ == Style::Left || style_ == Style::Full || style_ == Style::Anti; }
  bool keeps_side() const { return style_ == Style::Right || style_ == Style::Full; }
  bool only_filters() const { return style_ == Style::Semi || style_ == Style::Anti; }

  // A key of the same name would only repeat the row's own, unless rows of the side alone are kept.
  void take_by_default(const Schema& side, std::size_t position, const Scope& scope) {
    const Field& field = side[position];
    const bool repeats = is_side_key(field) && data::find_field(key_fields(), field.name) && !keeps_side();
    if (!repeats || !scope.dialect.empty()) taken_.add(Expression(field_at(position)).bind(side, scope), {});
  }

  Chunk keep(const Chunk& side) const override { return taken_.evaluate_or_fail(side); }
  void adopt(const SideTable& table) override { side_matched_.assign(table.rows.rows, false); }

  Chunk side_rows(const SideTable& table, RowSpan rows) const {
    Chunk side = table.rows;
    side.columns.pop_back();
    return take(side, rows);
  }

  // Each row's candidates are followed by a pair with kNoRow, which stands for the row alone.
  void match(const Chunk& rows, const RowList& groups, const SideTable& table, Port& port) override {
    RowList own;
    RowList others;
    Faults faults;
    std::vector<bool> matched(rows.rows);
    const std::size_t most_pairs = 4 * chunk_rows_;
    const auto flush = [&] { settle(rows, own, others, table, matched, faults, port); };
    RowList candidates;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      candidates.clear();
      for (std::uint32_t other = groups[row] == kNoRow ? kNoRow : table.first[groups[row]]; other != kNoRow;
           other = only_filters() && !condition_ ? kNoRow : table.next[other]) {
        candidates.push_back(other);
      }
      if (keeps_own() && (candidates.empty() || condition_)) candidates.push_back(kNoRow);
      // A row is either rejected or joined, so all its faults must be known before any of its pairs is delivered.
      if (own.size() + candidates.size() > most_pairs) flush();
      for (std::size_t first = 0; candidates.size() > most_pairs && first < candidates.size(); first += most_pairs) {
        const auto some = std::span(candidates).subspan(first, std::min(most_pairs, candidates.size() - first));
        test_pairs(rows, RowList(some.size(), row), some, table, faults);
      }
      for (const std::uint32_t other : candidates) {
        if (own.size() == most_pairs) flush();
        own.push_back(row);
        others.push_back(other);
      }
    }
    flush();
    port.reject(rows, faults);
  }

  static std::vector<Piece> pieces_of_pairs(const Chunk& rows, RowSpan own, const Chunk& side, RowSpan others) {
    return cut_into_pieces(own.size(), [&](Piece piece) {
      return bytes_taken(rows, piece.of(own)) + bytes_taken(side, piece.of(others));
    });
  }

  // Whether the condition holds for each; empty if there is none.
  std::vector<std::int64_t> test_pairs(const Chunk& rows, RowSpan own, RowSpan others, const SideTable& table,
                                       Faults& faults) const {
    std::vector<std::int64_t> holds;
    if (!condition_) return holds;
    for (const Piece piece : pieces_of_pairs(rows, own, table.rows, others)) {
      Faults of_pairs;
      const ColumnPtr truths =
          condition_->evaluate(beside(take(rows, piece.of(own)), side_rows(table, piece.of(others))), of_pairs);
      holds.insert(holds.end(), truths->numbers(), truths->numbers() + piece.count);
      for (const auto& [pair, fault] : of_pairs.rows()) {
        if (others[piece.first + pair] != kNoRow) faults.add(own[piece.first + pair], fault);
      }
    }
    return holds;
  }

  // Delivers the pairs that hold, and empties the lists.
  void settle(const Chunk& rows, RowList& own, RowList& others, const SideTable& table, std::vector<bool>& matched,
              Faults& faults, Port& port) {
    const std::vector<std::int64_t> holds = test_pairs(rows, own, others, table, faults);
    std::size_t count = 0;
    for (std::size_t pair = 0; pair < own.size(); ++pair) {
      const bool alone = others[pair] == kNoRow;
      const bool first = !matched[own[pair]];
      if ((!alone && condition_ && holds[pair] == 0) || (!faults.empty() && faults.has(own[pair]))) continue;
      if (!alone) matched[own[pair]] = side_matched_[others[pair]] = true;
      if (alone ? !first : style_ == Style::Anti || (style_ == Style::Semi && !first)) continue;
      own[count] = own[pair];
      others[count++] = others[pair];
    }
    own.resize(count);
    others.resize(count);
    deliver_pairs(rows, own, others, table, port);
    own.clear();
    others.clear();
  }

  void deliver_pairs(const Chunk& rows, const RowList& own, const RowList& others, const SideTable& table, Port& port) {
    const bool repeats = std::ranges::adjacent_find(own) != own.end();
    for (const Piece piece :
         pieces_of_pairs(repeats ? rows : Chunk{}, own, only_filters() ? Chunk{} : table.rows, others)) {
      const Chunk left = !repeats && piece.count == rows.rows ? rows : take(rows, piece.of(own));
      deliver(only_filters() ? left : beside(left, side_rows(table, piece.of(others))), piece.copy_of(own), port);
    }
  }

  void leave(const SideTable& table, Port& port) override {
    RowList rows;
    for (std::uint32_t row = 0; keeps_side() && row < table.rows.rows; ++row) {
      if (!side_matched_[row]) rows.push_back(row);
      if (rows.size() < chunk_rows_ && row + 1 < table.rows.rows) continue;
      Chunk nulls{rows.size()};
      for (const Field& field : input_) nulls.columns.push_back(repeated(field.type, {}, rows.size()));
      deliver_unmatched(beside(nulls, side_rows(table, rows)), rows, table, port);
      rows.clear();
    }
  }

  Style style_;
  std::optional<std::vector<Assignment>> assignments_;
  std::optional<Expression> where_;
  Schema input_;
  std::size_t chunk_rows_ = 0;
  Projection taken_;
  std::optional<BoundExpression> condition_;
  std::vector<bool> side_matched_;
};

const OperatorKind kJoin(kind_of<Join>("join", {"on", "equals", "nulls_match", "where", "take", "sorted"}));

}  // namespace
}  // namespace etl::flow
