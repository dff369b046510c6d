#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/json_path.hpp"
#include "flow_files/json_reader.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

using flow::JsonPath;
using flow::JsonTree;

// Each field's path gives a list of values from the whole document, and the lists side by side are the rows.
class JsonListsReader final : public flow::DocumentReader {
 public:
  struct List {
    std::string text;
    JsonPath path;
    std::optional<std::string> decimal_mark;  // of a numeric field
    std::vector<JsonTree::Index> found;
  };

  JsonListsReader(const Step& step, std::vector<List> lists)
      : lists_(std::move(lists)),
        tolerates_missing_(step.xml.flag("ignoreMissingPath")),
        absent_is_null_(step.xml.flag("defaultPathLeafToNull", true)),
        keeps_null_rows_(step.xml.flag("includeNulls") || step.variables->is_on("KETTLE_JSON_INPUT_INCLUDE_NULLS")),
        stream_(std::nullopt, [this](const JsonTree& tree) { take(tree); }) {}

  void open(const flow::Document& document) override {
    name_ = document.name();
    values_ = 0;
    stream_.start(flow::text_of(document, "utf-8"), name_);
    while (stream_.advance()) {
    }
    if (values_ == 0) take({.nodes = {{JsonTree::Kind::Object, 1, 0, 0, 0}}});
    select();
  }

  bool read(flow::Records& records) override {
    for (; next_ < rows_ && !records.full(); ++next_) {
      const auto null_here = [&](const List& list) { return list.found.empty() || is_null_at(list.found[next_]); };
      if (rows_ > 1 && !keeps_null_rows_ && std::ranges::all_of(lists_, null_here)) continue;
      records.add_row(static_cast<std::int64_t>(next_) + 1);
      for (std::size_t i = 0; i < lists_.size(); ++i) {
        if (!null_here(lists_[i])) records.set(i, text_of(lists_[i], lists_[i].found[next_]));
      }
    }
    return next_ < rows_;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  void take(const JsonTree& tree) {
    if (++values_ > 1) fail("{} goes on after its first JSON value", name_);
    tree_ = tree;
  }

  bool is_null_at(JsonTree::Index node) const {
    return node == JsonPath::kAbsent || tree_.kind(node) == JsonTree::Kind::Null;
  }

  void select() {
    const List* longest = nullptr;
    for (List& list : lists_) {
      list.found.clear();
      list.path.select(tree_, 0, list.found);
      if (!absent_is_null_) std::erase(list.found, JsonPath::kAbsent);
      if (!tolerates_missing_ && std::ranges::all_of(list.found, [&](auto node) { return is_null_at(node); })) {
        fail("{} has nothing at {}", name_, list.text);
      }
      if (list.found.empty()) continue;
      if (longest != nullptr && longest->found.size() != list.found.size()) {
        fail("{} has {} values at {}, but {} at {}", name_, list.found.size(), list.text, longest->found.size(),
             longest->text);
      }
      longest = &list;
    }
    rows_ = longest == nullptr ? 1 : longest->found.size();
    next_ = 0;
  }

  std::string_view text_of(const List& list, JsonTree::Index node) {
    if (tree_.kind(node) == JsonTree::Kind::Number && list.decimal_mark) {
      text_ = flow::without_exponent(tree_.text(node));
      const std::size_t point = text_.find('.');
      return point == std::string::npos || list.decimal_mark->empty() ? text_
                                                                      : text_.replace(point, 1, *list.decimal_mark);
    }
    if (!tree_.is_container(node)) return tree_.text(node);
    text_.clear();
    tree_.append_json(node, text_);
    return text_;
  }

  std::vector<List> lists_;
  bool tolerates_missing_;
  bool absent_is_null_;
  bool keeps_null_rows_;
  flow::JsonStream stream_;
  std::string name_;
  int values_ = 0;
  JsonTree tree_;
  std::size_t rows_ = 0;
  std::size_t next_ = 0;
  std::string text_;
};

class JsonInput final : public DocumentInput {
 public:
  explicit JsonInput(Step& step) : DocumentInput(step) {
    const Element& xml = step.xml;
    choose_source("IsInFields", "valueField");
    field_is_content_ = source_field_ && !xml.flag("IsAFile");
    if (source_field_) xml.refuse_flag("readurl", "reading from a URL");
    drops_source_field_ = xml.flag("removeSourceField");
    adds_to_result_ = xml.flag("addresultfile");
    skips_empty_ = !field_is_content_ && xml.flag("IsIgnoreEmptyFile");
    needs_a_file_ = !xml.flag("doNotFailIfNoFile");
    step.error_code = "JsonInput001";
    std::vector<JsonListsReader::List> lists;
    for (const Element& each : xml.list("fields/field")) {
      const Field field = read_field(each);
      add_converted(each, field);
      const std::string path = step.expand(each.word("path"));
      lists.push_back({path, JsonPath(step.checking() && names_variable(path) ? "$" : path)});
      if (is_numeric(value_type(field))) lists.back().decimal_mark = style_of(field).decimal;
    }
    add_name_and_number();
    add_further_facts();
    set_reader(std::make_unique<JsonListsReader>(step, std::move(lists)));
  }
};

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
      const std::size_t position = position_of(binding.input, xml.text("name"));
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
      block_ += java_double(cell.real());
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

const StepKinds kJsonSteps{
    {"JsonInput", translate_as<JsonInput>, Input::Optional, "URLs; functions and regular expressions in paths"},
    {"JsonOutput", translate_as<JsonOutput>, Input::Needed, "Output to a servlet"}};

}  // namespace
}  // namespace etl::kettle
