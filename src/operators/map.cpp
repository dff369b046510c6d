// {"map": "sex", "values": {"M": "1", "F": "2"}, "into": "sex_code integer", "default": "0"}

#include "flow/registry.hpp"
#include "operators/key_index.hpp"
#include "operators/keys.hpp"
#include "operators/literals.hpp"
#include "operators/setting_fields.hpp"

namespace etl::flow {
namespace {

class ValueMap final : public Operator {
 public:
  explicit ValueMap(const ObjectReader& options)
      : subject_(read_expression(options, "map")),
        into_(read_fields(options, "into")),
        has_default_(options.has("default")),
        keeps_others_(options.choice("others", {"reject", "keep"}) == 1) {
    for (const auto& [code, value] : options.members("values"))
      entries_[code] = literal_text(*value, options.where("values"));
    if (has_default_) default_ = literal_text(*options.find("default"), options.where("default"));
    if (has_default_ && options.has("others")) options.reject("others", "has no meaning beside \"default\"");
    if (into_.size() > 1) options.reject("into", "takes one field");
  }

  Schema bind(Binding& binding) override {
    value_ = binding.bind(subject_);
    target_ = into_.empty() ? Field{value_.field().name} : into_[0];
    if (target_.name.empty()) fail("it needs \"into\", the field for the result");
    target_.origin = data::derived_from({value_.field()}, "map " + subject_.text());
    Column codes(value_.type(), 0);
    results_ = Column(target_.type, 0);
    std::string scratch;
    const auto add_result = [&](const std::optional<std::string>& text) {
      results_.add(text ? parse_cell(binding.context.expand(*text), target_.type, scratch) : Cell{});
    };
    for (const auto& [code, result] : entries_) {
      codes.add(parse_cell(code, value_.type(), scratch));
      add_result(result);
    }
    add_result(default_);
    index_.add(*encode_keys({codes.size(), {std::make_shared<Column>(codes)}}, {value_.field()}));
    if (index_.size() != entries_.size()) fail("two of its \"values\" are the same {}", data::type_name(value_.type()));
    Schema fields = binding.input;
    position_ = set_field(fields, target_);
    return fields;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input.assign(outputs[0].begin(), outputs[0].begin() + std::ssize(input));
    value_.mark(input);
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const ColumnPtr values = value_.evaluate(chunk, faults);
    const RowList numbers = index_.find(*encode_keys({chunk.rows, {values}}, {value_.field()}));
    auto mapped = std::make_shared<Column>(target_.type, chunk.rows);
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      try {
        mapped->set(row, as_declared(numbers[row] != kNoRow ? results_.cell(numbers[row])
                                                            : unlisted(values->cell(row), scratch),
                                     target_));
      } catch (const RowError& error) {
        faults.add(row, error, target_.name);
        mapped->set_null(row);
      }
    }
    Chunk rows = chunk;
    set_column(rows, position_, mapped);
    port.emit(rows, chunk, faults);
  }

 private:
  Cell unlisted(const Cell& cell, std::string& scratch) const {
    if (has_default_) return results_.cell(entries_.size());
    if (keeps_others_ || cell.null) return convert_cell(cell, value_.type(), target_.type, scratch);
    throw RowError(data::shown(cell_text(cell, value_.type(), scratch)) +
                   R"( is not one of the "values"; give a "default", or "others": "keep")");
  }

  Expression subject_;
  Schema into_;
  bool has_default_;
  bool keeps_others_;
  std::map<std::string, std::optional<std::string>> entries_;
  std::optional<std::string> default_;
  BoundExpression value_;
  Field target_;
  std::size_t position_ = 0;
  KeyIndex index_;
  Column results_;  // the default is last
};

const OperatorKind kMap(kind_of<ValueMap>("map", {"values", "into", "default", "others"}));

}  // namespace
}  // namespace etl::flow
