#include <algorithm>

#include "flow_files/json_path.hpp"
#include "flow_files/json_reader.hpp"
#include "kettle_files/file_input.hpp"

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

const StepKinds kJsonInput{
    {"JsonInput", translate_as<JsonInput>, Input::Optional, "URLs; functions and regular expressions in paths"}};

}  // namespace
}  // namespace etl::kettle
