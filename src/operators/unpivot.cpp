// {"unpivot": [{"label": "1", "values": ["fee = january"]}, ...], "label": "month", "keep": ["city"]}
// or, in short, {"unpivot": ["january", "february"], "label": "month", "value": "fee"}

#include <algorithm>

#include "base/json.hpp"
#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/gather.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

class Unpivot final : public Operator {
 public:
  explicit Unpivot(const ObjectReader& options) : label_(options.required_text("label")) {
    for (const Json* item : options.items("unpivot")) {
      if (item->is_string()) {
        const std::string name = *item;
        cases_.push_back({name, {Assignment(quote_name(options.required_text("value")) + " = " + quote_name(name))}});
      } else {
        const ObjectReader each(*item, options.where("unpivot"), {"label", "values"});
        cases_.push_back({each.text("label"), read_assignments(each, "values")});
      }
    }
    if (cases_.empty()) options.reject("unpivot", "must list what becomes rows");
    if (options.has("keep")) keep_ = read_assignments(options, "keep");
  }

  Schema bind(Binding& binding) override {
    Needs used(binding.input.size());
    Schema values = bind_values(binding, used);
    if (keep_) kept_ = Projection(*keep_, binding.input, binding.context.scope);
    for (std::size_t i = 0; !keep_ && i < used.size(); ++i) {
      if (!used[i]) kept_.add(binding.bind(Expression(field_at(i))), {});
    }
    Schema fields = kept_.fields();
    fields.push_back({label_, kText, false, data::derived_from({}, "unpivot")});
    fields.insert(fields.end(), values.begin(), values.end());
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const Chunk kept = kept_.evaluate(chunk, faults);
    std::vector<Chunk> layers;
    layers.reserve(cases_.size());
    for (const Case& each : cases_) layers.push_back(beside(kept, each.made.evaluate(chunk, faults)));
    port.reject(chunk, faults);
    std::vector<RowRef> rows;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
      for (std::uint32_t layer = 0; layer < layers.size() && !faults.has(row); ++layer) rows.push_back({layer, row});
      if (rows.size() < chunk.rows && row + 1 < chunk.rows) continue;
      emit_rows(kept, layers, rows, port);
      rows.clear();
    }
  }

 private:
  static void emit_rows(const Chunk& kept, const std::vector<Chunk>& layers, std::span<const RowRef> rows, Port& port) {
    RowList owners(rows.size());
    std::ranges::transform(rows, owners.begin(), &RowRef::row);
    for (const Piece piece : pieces_to_take(kept, owners)) {
      const auto some = rows.subspan(piece.first, piece.count);
      for (const Chunk& made : gather(layers, some, layers[0].columns.size(), some.size())) port.emit(made);
    }
  }

  struct Case {
    std::string label;
    std::vector<Assignment> values;
    Projection made;  // the label, and every value
  };

  Schema bind_values(const Binding& binding, Needs& used) {
    Schema fields;
    for (Case& each : cases_) {
      const Projection own(each.values, binding.input, binding.context.scope);
      for (std::size_t i = 0; i < own.size(); ++i) each.values[i].name = own.fields()[i].name;
      own.mark(used);
      for (const Field& field : own.fields()) unite(fields, field);
    }
    for (Case& each : cases_) {
      each.made.add(binding.bind(Expression(quote_text(each.label))), label_);
      for (const Field& field : fields) {
        const auto own = std::ranges::find(each.values, field.name, &Assignment::name);
        each.made.add(binding.bind(own == each.values.end() ? Expression("null") : own->value).as(field.type),
                      field.name);
      }
    }
    return fields;
  }

  static void unite(Schema& fields, const Field& field) {
    const auto known = std::ranges::find(fields, field.name, &Field::name);
    if (known == fields.end()) return void(fields.emplace_back(field).nullable = true);
    const auto type = common_type(known->type, field.type);
    if (!type)
      fail("{} would be both {} and {}", field.name, data::type_name(known->type), data::type_name(field.type));
    known->type = *type;
    known->origin = data::derived_from({*known, field}, {});
  }

  std::string label_;
  std::vector<Case> cases_;
  std::optional<std::vector<Assignment>> keep_;
  Projection kept_;
};

const OperatorKind kUnpivot(kind_of<Unpivot>("unpivot", {"label", "value", "keep"}));

}  // namespace
}  // namespace etl::flow
