// {"flatten": "line", "into": ["name", "street", "town"]}: so many rows become one, with the other fields of the last.

#include "flow/registry.hpp"
#include "operators/gather.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

class Flatten final : public Operator {
 public:
  explicit Flatten(const ObjectReader& options)
      : name_(read_expression(options, "flatten")), into_(options.texts("into")) {
    if (into_.empty()) options.reject("into", "is required");
  }

  Schema bind(Binding& binding) override {
    const auto position = binding.bind(name_).position();
    if (!position) fail("{} must be just a field", data::shown(name_.text()));
    position_ = *position;
    Schema fields = binding.input;
    fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(position_));
    for (const std::string& name : into_) {
      Field& field = fields.emplace_back(binding.input[position_]);
      field.name = name;
      field.nullable = true;
    }
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  void push(const Chunk& chunk, Port& port) override {
    const Chunk rows = left_.rows == 0 ? chunk : concatenate(std::array{left_, chunk});
    const std::size_t whole = rows.rows / into_.size() * into_.size();
    left_ = slice(rows, whole, rows.rows - whole);
    emit_flat(rows, whole, port);
  }

  void finish(Port& port) override {
    if (left_.rows > 0) emit_flat(left_, left_.rows, port);
  }

 private:
  void emit_flat(const Chunk& rows, std::size_t count, Port& port) const {
    std::vector<RowList> places(into_.size());
    RowList lasts;
    for (std::size_t first = 0; first < count; first += into_.size()) {
      for (std::size_t i = 0; i < into_.size(); ++i) places[i].push_back(first + i < count ? first + i : kNoRow);
      lasts.push_back(std::min(first + into_.size(), count) - 1);
    }
    Chunk flat = take(rows, lasts);
    flat.columns.erase(flat.columns.begin() + static_cast<std::ptrdiff_t>(position_));
    for (const RowList& place : places) flat.columns.push_back(take(*rows.columns[position_], place));
    port.emit(flat);
  }

  Expression name_;
  std::vector<std::string> into_;
  std::size_t position_ = 0;
  Chunk left_;
};

const OperatorKind kFlatten(kind_of<Flatten>("flatten", {"into"}));

}  // namespace
}  // namespace etl::flow
