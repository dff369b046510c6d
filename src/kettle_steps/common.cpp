#include "kettle_steps/common.hpp"

#include <algorithm>

#include "flow/registry.hpp"

namespace etl::kettle {
namespace {

class OneSide : public Wrapper {
 public:
  OneSide(OperatorPtr inner, std::size_t side) : Wrapper(std::move(inner)), side_(side) {}

  Schema bind(flow::Binding& binding) override {
    const std::vector<Schema> all = std::exchange(binding.sides, {binding.sides.at(side_)});
    Schema fields = Wrapper::bind(binding);
    binding.sides = all;
    return fields;
  }

 private:
  const flow::ChunkStore& side(std::size_t /*index*/) override { return outer().side(side_); }

  std::size_t side_;
};

}  // namespace

std::vector<std::size_t> positions_of(const Rows& rows, const Texts& names) {
  std::vector<std::size_t> positions(names.empty() ? rows.fields().size() : names.size());
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = names.empty() ? i : rows.position(names[i]);
  return positions;
}

std::string free_name(const Rows& rows, const std::string& name) {
  Schema wanted = rows.fields();
  add_field(wanted, {.name = name});
  return wanted.back().name;
}

std::size_t add_row_number(const Rows& rows, const std::string& name) {
  rows.link(Json{{"sequence", free_name(rows, name.empty() ? "row number" : name)}});
  return rows.fields().size() - 1;
}

std::string sort_key(const Rows& rows, std::size_t position) {
  return value_type(rows.fields()[position]) == ValueType::String ? key_of(rows.at(position)) : rows.at(position);
}

std::string constant_for(Field field, std::string_view text, const std::string& mask) {
  Style style = style_of(field);
  if (!mask.empty()) style.mask = mask;
  field.style = style;
  return constant(field, text);
}

ValueType compared_type(ValueType left, ValueType right) {
  return left == ValueType::Integer && right == ValueType::Number ? right : left;
}

std::string key_beside(const Field& left, const Field& right, const std::string& value) {
  const ValueType type = compared_type(value_type(left), value_type(right));
  return key_of(converted(value, type), style_of(left).ignore_case);
}

void require_source(const Step& step, const std::string& source, std::string_view role) {
  if (source.empty()) return step.xml.unsupported(fmt::format("no step is chosen as {}", role));
  if (std::ranges::count(step.sources, source) == 0)
    step.xml.unsupported(fmt::format("no hop leads from \"{}\", which is chosen as {}", source, role));
}

OperatorPtr native_operator(const Rows& rows, const Json& native_step) {
  return flow::make_operator(native_step, rows.binding().step, rows.binding().context);
}

OperatorPtr on_side(const Rows& rows, std::size_t side, const Json& native_step) {
  OperatorPtr inner = native_operator(rows, native_step);
  return rows.binding().sides.size() == 1 ? std::move(inner) : std::make_unique<OneSide>(std::move(inner), side);
}

GroupWatcher::GroupWatcher(const flow::Binding& binding, const Texts& keys) {
  keys_.reserve(keys.size());
  for (const std::string& key : keys)
    keys_.push_back(binding.bind(flow::Expression(key_of(reference(binding.input, position_in(binding.input, key))))));
}

std::vector<bool> GroupWatcher::starts(const Chunk& chunk) {
  std::vector<bool> starts(chunk.rows);
  starts[0] = last_.rows == 0;
  Chunk keys{chunk.rows};
  flow::Faults none;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const Column& key = *keys.columns.emplace_back(keys_[i].evaluate(chunk, none));
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (starts[row]) continue;
      const Cell before = row == 0 ? last_.cell(last_.rows - 1, i) : key.cell(row - 1);
      starts[row] = flow::compare_cells(before, key.cell(row), keys_[i].type().kind) != 0;
    }
  }
  last_ = std::move(keys);
  return starts;
}

}  // namespace etl::kettle
