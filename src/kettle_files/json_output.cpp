#include <algorithm>
#include <cmath>

#include "flow_files/escapes.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

// Gathers rows into blocks, each of which becomes the value of a field, a file, or both.
class JsonOutput final : public flow::Operator {
 public:
  explicit JsonOutput(Step& step)
      : step_(step),
        block_rows_(step.integer("nrRowsInBloc", 0)),
        one_member_each_(step.xml.flag("compatibility_mode")) {
    const std::size_t operation = step.xml.choice("operation_type", {"outputvalue", "writetofile", "both"});
    gives_value_ = operation != 1;
    if (operation > 0) files_.emplace(step, TextOutputs::Packing::None, step.xml.flag("addtoresult"), "nrRowsInBloc");
  }

  Schema bind(flow::Binding& binding) override {
    Schema used;
    for (const Element& xml : step_.xml.list("fields/field")) {
      const std::size_t position = flow::field_position(binding.input, xml.text("name"));
      used.push_back(binding.input[position]);
      members_.push_back({step_.expand(xml.text("element")), position, used.back(), Printer(used.back())});
    }
    if (!one_member_each_) order_as_java();
    output_ = binding.input;
    if (gives_value_) add_field(output_, make_field(step_.text("outputValue"), ValueType::String));
    if (gives_value_) output_.back().origin = data::derived_from(used, "JsonOutput");
    rows_.emplace(output_);
    if (files_) {
      files_->set_layout({[](const Chunk& block, std::string& text) { text += block.cell(0, 0).bytes; }, "", "", 1});
      binding.writes({.name = files_->name().stem()}, "replace", used);
    }
    return output_;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      add_object(chunk, row);
      if (++count_ == block_rows_) end_block(&chunk, row, port);
    }
    port.emit(gives_value_ ? rows_->take() : chunk);
  }

  void finish(flow::Port& port) override {
    if (count_ > 0) end_block(nullptr, 0, port);
    port.emit(rows_->take());
    if (files_) files_->finish();
  }

 private:
  struct Member {
    std::string name;
    std::size_t position;
    Field field;
    Printer printer;
  };

  // Kettle keeps the members in a HashMap, and those who compare its output have that order on file.
  void order_as_java() {
    std::uint32_t buckets = 16;
    while (members_.size() * 4 > std::size_t{buckets} * 3) buckets *= 2;
    std::ranges::stable_sort(members_, {}, [&](const Member& member) {
      std::uint32_t hash = 0;
      for (const char16_t unit : flow::to_utf16(member.name)) hash = hash * 31 + unit;
      return (hash ^ hash >> 16) & (buckets - 1);
    });
  }

  void append_string(std::string_view text) {
    scratch_.clear();
    flow::append_json_text(scratch_, text);
    for (const char c : scratch_) c == '/' ? block_ += "\\/" : block_ += c;
  }

  void append_value(const Member& member, const Cell& cell) {
    const ValueType type = value_type(member.field);
    if (cell.null || (type == ValueType::Number && !std::isfinite(cell.real()))) {
      block_ += "null";
    } else if (type == ValueType::Boolean) {
      block_ += cell.number != 0 ? "true" : "false";
    } else if (type == ValueType::Number) {
      block_ += java_text(cell.real());
    } else if (is_numeric(type)) {
      block_ += flow::cell_text(cell, member.field.type, scratch_);
    } else {
      append_string(member.printer.text(cell));
    }
  }

  void add_object(const Chunk& chunk, std::size_t row) {
    if (count_ == 0) {
      block_ = "{";
      append_string(step_.text("jsonBloc"));
    }
    block_ += count_ == 0 ? ":[{" : ",{";
    for (const Member& member : members_) {
      if (&member != members_.data()) block_ += one_member_each_ ? "},{" : ",";
      append_string(member.name);
      block_ += ':';
      append_value(member, chunk.cell(row, member.position));
    }
    block_ += '}';
    if (block_.size() > flow::kMaxHeldBytes)
      fail("a block of JSON is larger than the limit of {} MiB", flow::kMaxHeldBytes >> 20);
  }

  void end_block(const Chunk* chunk, std::size_t row, flow::Port& port) {
    block_ += "]}";
    if (files_) {
      files_->write({1, {flow::repeated(flow::kText, Cell::of_bytes(block_), 1)}}, files_->name().stem());
      port.count("written", count_);
    }
    count_ = 0;
    if (!gives_value_) return;
    for (std::size_t i = 0; i + 1 < output_.size(); ++i) rows_->add(chunk != nullptr ? chunk->cell(row, i) : Cell{});
    rows_->add(Cell::of_bytes(block_));
    port.end_row(*rows_);
  }

  Step& step_;
  std::int64_t block_rows_;
  bool one_member_each_;
  bool gives_value_ = true;
  std::vector<Member> members_;
  Schema output_;
  std::optional<flow::ChunkBuilder> rows_;
  std::string block_;
  std::int64_t count_ = 0;
  std::string scratch_;
  std::optional<TextOutputs> files_;
};

const StepKinds kJsonOutput{{"JsonOutput", translate_as<JsonOutput>, Input::Needed, "Output to a servlet"}};

}  // namespace
}  // namespace etl::kettle
