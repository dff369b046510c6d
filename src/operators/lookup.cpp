// {"lookup": ["region"], "with": "cities", "on": ["city"]}: adds fields from the one row of the side that has the key.

#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/literals.hpp"
#include "operators/matching.hpp"

namespace etl::flow {
namespace {

class Lookup final : public MatchingOperator {
 public:
  explicit Lookup(const ObjectReader& options)
      : MatchingOperator(options),
        assignments_(read_assignments(options, "lookup")),
        repeats_(static_cast<Repeats>(options.choice("duplicates", {"fail", "first", "last"}))),
        missing_(static_cast<Missing>(options.choice("missing", {"null", "reject", "drop"}))) {
    if (!options.has("on")) options.reject("on", "is required");
    for (const auto& [name, value] : options.members("defaults")) {
      if (const auto text = literal_text(*value, options.where("defaults"))) default_texts_[name] = *text;
    }
  }

  Schema bind(Binding& binding) override {
    bind_keys(binding);
    taken_ = Projection(assignments_, binding.sides[0], binding.context.scope);
    kept_fields_ = taken_.fields();
    defaults_.resize(taken_.size());
    std::string scratch;
    for (const auto& [name, text] : default_texts_) {
      const std::size_t position = field_position(kept_fields_, name);
      const Type& type = kept_fields_[position].type;
      defaults_[position] = repeated(type, parse_cell(binding.context.expand(text), type, scratch), 1);
    }
    Schema fields = binding.input;
    for (const Field& field : kept_fields_) fields.emplace_back(data::looked_up(field)).nullable = true;
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& sides) override {
    input.assign(outputs[0].begin(), outputs[0].begin() + std::ssize(input));
    sides[0].assign(sides[0].size(), false);
    // Whether a repeated key is ambiguous must not depend on which fields are used later.
    repeats_ == Repeats::Fail ? taken_.mark(sides[0]) : taken_.prune(outputs[0], input.size(), sides[0]);
    mark_keys(input, sides[0]);
  }

 private:
  enum class Repeats : std::uint8_t { Fail, First, Last };
  enum class Missing : std::uint8_t { Null, Reject, Drop };

  Chunk keep(const Chunk& side) const override { return taken_.evaluate_or_fail(side); }

  // Rows that repeat a key do no harm if they give the same values.
  bool agree(const SideTable& table, std::size_t one, std::size_t other) const {
    for (std::size_t i = 0; i < kept_fields_.size(); ++i) {
      const ColumnPtr& column = table.rows.columns[i];
      if (column && compare_cells(column->cell(one), column->cell(other), kept_fields_[i].type.kind) != 0) return false;
    }
    return true;
  }

  void adopt(const SideTable& table) override {
    chosen_ = table.first;
    for (std::uint32_t& row : chosen_) {
      for (std::uint32_t other = table.next[row]; other != kNoRow && repeats_ != Repeats::First;
           other = table.next[other]) {
        row = repeats_ == Repeats::Last ? other : agree(table, row, other) ? row : kNoRow;
        if (row == kNoRow) break;
      }
    }
  }

  void match(const Chunk& rows, const RowList& groups, const SideTable& table, Port& port) override {
    RowList kept;
    RowList found;
    kept.reserve(rows.rows);
    found.reserve(rows.rows);
    Faults faults;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      const std::uint32_t other = groups[row] == kNoRow ? kNoRow : chosen_[groups[row]];
      if (other != kNoRow || (groups[row] == kNoRow && missing_ == Missing::Null)) {
        kept.push_back(row);
        found.push_back(other);
      } else if (groups[row] != kNoRow) {
        faults.add(
            row,
            {{},
             "duplicate",
             fmt::format(
                 R"(several rows with different values have the key {}; "duplicates" can choose the "first" or the "last")",
                 describe_key(rows, row))});
      } else if (missing_ == Missing::Reject) {
        faults.add(row, {{}, "missing", "no row has the key " + describe_key(rows, row)});
      }
    }
    port.reject(rows, faults);
    const std::vector<Piece> pieces = pieces_to_take(table.rows, found);
    if (pieces.size() == 1) return extend(rows, kept, table, found, port);
    for (const Piece piece : pieces) extend(rows, piece.copy_of(kept), table, piece.copy_of(found), port);
  }

  void extend(const Chunk& rows, const RowList& kept, const SideTable& table, const RowList& found, Port& port) {
    Chunk result = kept.size() == rows.rows ? rows : take(rows, kept);
    for (std::size_t i = 0; i < kept_fields_.size(); ++i) {
      const ColumnPtr& column = table.rows.columns[i];
      result.columns.push_back(!column        ? nullptr
                               : defaults_[i] ? take_or_default(*column, found, i)
                                              : take(*column, found));
    }
    deliver(result, kept, port);
  }

  ColumnPtr take_or_default(const Column& column, const RowList& found, std::size_t position) const {
    auto values = std::make_shared<Column>(kept_fields_[position].type, found.size());
    const Cell fallback = defaults_[position]->cell(0);
    for (std::size_t row = 0; row < found.size(); ++row)
      values->set(row, found[row] == kNoRow ? fallback : column.cell(found[row]));
    return values;
  }

  std::vector<Assignment> assignments_;
  Repeats repeats_;
  Missing missing_;
  std::map<std::string, std::string> default_texts_;
  Projection taken_;
  std::vector<ColumnPtr> defaults_;
  RowList chosen_;  // for each key; kNoRow where that is ambiguous
};

const OperatorKind kLookup(kind_of<Lookup>("lookup",
                                           {"on", "equals", "nulls_match", "duplicates", "missing", "defaults"}));

}  // namespace
}  // namespace etl::flow
