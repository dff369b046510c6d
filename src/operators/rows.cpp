// {"rows": [["010", "Beijing"]], "fields": ["code", "city"], "repeat": 1}

#include <algorithm>

#include "base/json.hpp"
#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/literals.hpp"

namespace etl::flow {
namespace {

class GivenRows final : public Operator {
 public:
  explicit GivenRows(const ObjectReader& options)
      : fields_(read_fields(options, "fields")), repeat_(options.integer("repeat", 1, 0, INT64_MAX)) {
    for (const Json* row : options.items("rows")) {
      if (!row->is_array() || row->size() != fields_.size()) {
        options.reject("rows", fmt::format("must be lists of {} values, one for each of \"fields\"", fields_.size()));
      }
      auto& texts = texts_.emplace_back();
      for (const Json& value : *row) texts.push_back(literal_text(value, options.where("rows")));
    }
  }

  Schema bind(Binding& binding) override {
    if (binding.has_input) fail("it takes no input");
    ChunkBuilder rows(fields_);
    std::string scratch;
    for (const auto& texts : texts_) {
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        try {
          rows.add(as_declared(
              texts[i] ? parse_cell(binding.context.expand(*texts[i]), fields_[i].type, scratch) : Cell{}, fields_[i]));
        } catch (const RowError& error) {
          fail("row {}, {}: {}", rows.rows() + 1, fields_[i].name, error.what());
        }
      }
      rows.end_row();
    }
    rows_ = rows.take();
    chunk_rows_ = binding.context.session.chunk_rows;
    for (Field& field : fields_) field.origin = data::derived_from({}, "constant");
    return fields_;
  }

  void finish(Port& port) override {
    if (rows_.rows == 0 || repeat_ == 0) return;
    const std::size_t fitting = std::min(chunk_rows_ / rows_.rows, kMostPieceBytes / rows_.footprint());
    const std::size_t at_once = std::clamp<std::size_t>(fitting, 1, repeat_);
    RowList order(at_once * rows_.rows);
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i % rows_.rows;
    const Chunk many = take(rows_, order);
    for (std::size_t left = repeat_; left > 0; left -= std::min(left, at_once)) {
      port.emit(slice(many, 0, std::min(left, at_once) * rows_.rows));
    }
  }

 private:
  Schema fields_;
  std::size_t repeat_;
  std::vector<std::vector<std::optional<std::string>>> texts_;
  Chunk rows_;
  std::size_t chunk_rows_ = 0;
};

const OperatorKind kRows(kind_of<GivenRows>("rows", {"fields", "repeat"}, Role::Source));

}  // namespace
}  // namespace etl::flow
