#include "flow_files/xml_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/xml_stream.hpp"
#include "formats/limits.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kNoBranch = SIZE_MAX;

bool is_plain_name(std::string_view name) {
  return !name.empty() && name[0] != '.' && name[0] != '-' && !data::is_digit(name[0]) &&
         name.find_first_of("[]()@*|=<>!+,$'\" \t\r\n") == std::string_view::npos && name.find("::") == name.npos;
}

// The fields' paths as a tree, whose root is the row's element.
struct Branch {
  std::string name;
  std::vector<std::size_t> children;
  std::vector<std::size_t> texts;  // the fields that take this element's text
  std::vector<std::pair<std::string, std::size_t>> attributes;
};

class StreamingXmlReader final : public DocumentReader, XmlStream {
 public:
  explicit StreamingXmlReader(XmlSelection selection) : selection_(std::move(selection)), branches_(1) {}

  bool plan() {
    std::string_view rows = trim(selection_.rows);
    anywhere_ = rows.starts_with("//");
    rows.remove_prefix(anywhere_ ? 2 : rows.starts_with('/') ? 1 : 0);
    for (const std::string_view step : split(rows, '/')) {
      if (step != "*" && !is_plain_name(step)) return false;
      steps_.emplace_back(step);
    }
    for (std::size_t field = 0; field < selection_.fields.size(); ++field) {
      if (!plan_field(field)) return false;
    }
    return !anywhere_ || steps_.size() == 1;
  }

  void open(const Document& document) override {
    start(xml_text_of(document, selection_.encoding), document.name());
    matched_ = used_ = held_ = 0;
    open_.clear();
  }
  bool read(Records& records) override {
    records_ = &records;
    return run();
  }
  std::string describe(std::int64_t place) const override { return fmt::format("line {}", place); }

 private:
  struct Row {
    std::int64_t line = 0;
    std::vector<std::size_t> trail;                           // the branch of each open element
    std::vector<std::pair<std::size_t, std::size_t>> taking;  // fields, and the depths of their elements
    std::vector<std::string> values;
    std::vector<char> found;
  };

  bool plan_field(std::size_t field) {
    std::size_t branch = 0;
    const auto steps = split(trim(selection_.fields[field].path), '/');
    for (const std::string_view& step : steps) {
      if (step == ".") continue;
      if (step.starts_with('@') && &step == &steps.back() && is_plain_name(step.substr(1))) {
        branches_[branch].attributes.emplace_back(step.substr(1), field);
        return !selection_.fields[field].as_markup;
      }
      if (!is_plain_name(step)) return false;
      if (child(branch, step) == kNoBranch) {
        branches_[branch].children.push_back(branches_.size());
        branches_.push_back({.name = std::string(step)});
      }
      branch = child(branch, step);
    }
    branches_[branch].texts.push_back(field);
    return !selection_.fields[field].as_markup;
  }

  std::size_t child(std::size_t branch, std::string_view name) const {
    if (branch == kNoBranch) return kNoBranch;
    for (const std::size_t candidate : branches_[branch].children) {
      if (branches_[candidate].name == name) return candidate;
    }
    return kNoBranch;
  }

  std::string_view seen(std::string_view name) const { return selection_.ignores_prefixes ? local_name(name) : name; }

  bool starts_row(std::string_view name) {
    if (anywhere_) return steps_[0] == name || steps_[0] == "*";
    if (matched_ + 1 != depth() || matched_ == steps_.size()) return false;
    if (steps_[matched_] == name || steps_[matched_] == "*") ++matched_;
    return matched_ == steps_.size();
  }

  void on_open(std::string_view name, XmlAttributes attributes) override {
    name = seen(name);
    for (const std::size_t index : open_) enter(rows_[index], child(rows_[index].trail.back(), name), attributes);
    if (!starts_row(name)) return;
    if (used_ == rows_.size()) rows_.emplace_back().values.resize(selection_.fields.size());
    Row& row = rows_[used_];
    open_.push_back(used_++);
    row.line = line();
    row.trail.clear();
    row.taking.clear();
    row.found.assign(row.values.size(), 0);
    hold(sizeof row + row.values.size() * sizeof(std::string));
    enter(row, 0, attributes);
  }

  // As in XPath, the first match gives the value.
  void enter(Row& row, std::size_t branch, XmlAttributes attributes) {
    row.trail.push_back(branch);
    if (branch == kNoBranch) return;
    for (const std::size_t field : branches_[branch].texts) {
      if (std::exchange(row.found[field], 1) != 0) continue;
      row.values[field].clear();
      row.taking.emplace_back(field, depth());
    }
    for (const auto& [name, field] : branches_[branch].attributes) {
      for (XmlAttributes at = attributes; *at != nullptr && row.found[field] == 0; at += 2) {
        if (seen(*at) != name) continue;
        row.values[field] = at[1];
        row.found[field] = 1;
        hold(row.values[field].size());
      }
    }
  }

  void on_text(std::string_view text) override {
    for (const std::size_t index : open_) {
      for (const auto& [field, level] : rows_[index].taking) {
        hold(text.size());
        rows_[index].values[field] += text;
      }
    }
  }

  void hold(std::size_t bytes) {
    held_ += bytes;
    if (held_ <= data::kLongestRecord) return;
    fail("{} line {}: the row is larger than the limit of {} MiB", document_name(), rows_[0].line,
         data::kLongestRecord >> 20);
  }

  void on_close(std::string_view /*name*/) override {
    matched_ = std::min(matched_, depth() - 1);
    for (const std::size_t index : open_) {
      Row& row = rows_[index];
      row.trail.pop_back();
      while (!row.taking.empty() && row.taking.back().second == depth()) row.taking.pop_back();
    }
    if (open_.empty() || !rows_[open_.back()].trail.empty()) return;
    open_.pop_back();
    if (open_.empty()) deliver();
  }

  // Rows inside a row wait for it, so that all come in the document's order.
  void deliver() {
    for (std::size_t index = 0; index < used_; ++index) {
      const Row& row = rows_[index];
      records_->add_row(row.line);
      for (std::size_t field = 0; field < row.values.size(); ++field) {
        if (row.found[field] != 0) records_->set(field, row.values[field]);
      }
    }
    used_ = held_ = 0;
    if (records_->full()) pause();
  }

  XmlSelection selection_;
  std::vector<std::string> steps_;
  bool anywhere_ = false;
  std::vector<Branch> branches_;
  Records* records_ = nullptr;
  std::size_t matched_ = 0;
  std::vector<Row> rows_;
  std::size_t used_ = 0;
  std::size_t held_ = 0;
  std::vector<std::size_t> open_;
};

}  // namespace

std::unique_ptr<DocumentReader> make_streaming_xml_reader(const XmlSelection& selection) {
  auto reader = std::make_unique<StreamingXmlReader>(selection);
  return reader->plan() ? std::move(reader) : nullptr;
}

std::unique_ptr<DocumentReader> make_xml_reader(const XmlSelection& selection) {
  auto reader = make_streaming_xml_reader(selection);
  return reader ? std::move(reader) : make_xpath_reader(selection);
}

}  // namespace etl::flow
