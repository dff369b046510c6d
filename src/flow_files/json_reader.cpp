#include "flow_files/json_reader.hpp"

#include <strings.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/json_path.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

std::vector<std::string> keys_to_rows(const std::string& path) {
  auto keys = JsonPath(path).keys();
  if (!keys) fail("the path to the rows, {}, may have only keys and [*]", data::shown(path));
  return std::move(*keys);
}

class JsonReader final : public DocumentReader {
 public:
  explicit JsonReader(JsonSelection selection)
      : selection_(std::move(selection)),
        stream_(keys_to_rows(selection_.rows), [this](const JsonTree& tree) { add_record(tree); }) {
    for (std::size_t field = 0; field < selection_.fields.size(); ++field) {
      const auto& [name, path, exact] = selection_.fields[field];
      path.empty() ? void(members_.emplace_back(name, field)) : void(paths_.emplace_back(JsonPath(path), field));
    }
  }

  void open(const Document& document) override {
    stream_.start(text_of(document, selection_.encoding), document.name());
    count_ = 0;
    seen_in_.assign(members_.size(), 0);
  }
  bool read(Records& records) override {
    records_ = &records;
    while (stream_.advance()) {
      if (records.full()) return true;
    }
    return false;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  void add_record(const JsonTree& tree) {
    records_->add_row(++count_);
    if (tree.kind(0) == JsonTree::Kind::Object) {
      take_members(tree);
    } else if (!members_.empty()) {
      records_->spoil("", "format", "the record is not an object");
    }
    for (const auto& [path, field] : paths_) take_path(tree, path, field);
  }

  // Members mostly come in the order of the fields, so the search starts after the last one found.
  void take_members(const JsonTree& tree) {
    std::size_t guess = 0;
    std::size_t given = 0;
    std::size_t taken = 0;
    for (JsonTree::Index child = 1; child < tree.end(0); child = tree.end(child), ++given) {
      for (std::size_t tried = 0; tried < members_.size(); ++tried) {
        const std::size_t member = guess;
        guess = guess + 1 == members_.size() ? 0 : guess + 1;
        const auto& [name, field] = members_[member];
        if (name != tree.key(child)) continue;
        if (std::exchange(seen_in_[member], count_) == count_) records_->spoil(name, "format", "is given twice");
        set(tree, child, field);
        ++taken;
        break;
      }
    }
    if (taken < given && taken < members_.size()) refuse_other_case(tree);
  }

  // "ID" may be the missing "id", or a member of its own.
  void refuse_other_case(const JsonTree& tree) {
    for (std::size_t member = 0; member < members_.size(); ++member) {
      const std::string& name = members_[member].first;
      for (JsonTree::Index child = 1; seen_in_[member] != count_ && child < tree.end(0); child = tree.end(child)) {
        const std::string_view key = tree.key(child);
        if (key.size() != name.size() || ::strncasecmp(key.data(), name.data(), key.size()) != 0) continue;
        if (std::ranges::any_of(members_, [&](const auto& other) { return other.first == key; })) continue;
        return records_->spoil(name, "format", fmt::format(R"(is spelt "{}" here; "paths" says which to take)", key));
      }
    }
  }

  void take_path(const JsonTree& tree, const JsonPath& path, std::size_t field) {
    found_.clear();
    path.select(tree, 0, found_);
    std::erase(found_, JsonPath::kAbsent);
    if (path.is_definite()) return found_.empty() ? void() : set(tree, found_[0], field);
    json_ = "[";
    for (const JsonTree::Index node : found_) {
      if (json_.size() > 1) json_ += ',';
      tree.append_json(node, json_);
    }
    records_->set(field, json_ += ']');
  }

  void set(const JsonTree& tree, JsonTree::Index node, std::size_t field) {
    if (tree.kind(node) == JsonTree::Kind::Null) return;
    if (tree.kind(node) == JsonTree::Kind::Number && selection_.fields[field].is_exact_number &&
        std::ranges::any_of(tree.text(node), [](char c) { return c > '9'; })) {
      return records_->set(field, without_exponent(tree.text(node)));
    }
    if (!tree.is_container(node)) return records_->set(field, tree.text(node));
    json_.clear();
    tree.append_json(node, json_);
    records_->set(field, json_);
  }

  JsonSelection selection_;
  JsonStream stream_;
  std::vector<std::pair<std::string, std::size_t>> members_;
  std::vector<std::int64_t> seen_in_;
  std::vector<std::pair<JsonPath, std::size_t>> paths_;
  Records* records_ = nullptr;
  std::int64_t count_ = 0;
  std::vector<JsonTree::Index> found_;
  std::string json_;
};

}  // namespace

std::string without_exponent(std::string_view number) {
  const std::size_t mark = number.find_first_of("eE");
  if (mark == std::string_view::npos) return std::string(number);
  const auto exponent = parse_integer(number.substr(mark + (number.substr(mark + 1).starts_with('+') ? 2 : 1)));
  if (!exponent || *exponent > 1000 || *exponent < -1000) return std::string(number);
  const std::size_t sign = number.starts_with('-') ? 1 : 0;
  std::string digits(number.substr(sign, mark - sign));
  const std::int64_t point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size())) + *exponent;
  std::erase(digits, '.');
  if (point <= 0) digits.insert(0, "0." + std::string(-point, '0'));
  if (point > 0 && point < std::ssize(digits)) digits.insert(point, ".");
  if (point > std::ssize(digits)) digits.resize(point, '0');
  return std::string(number.substr(0, sign)) + digits;
}

std::unique_ptr<DocumentReader> make_json_reader(const JsonSelection& selection) {
  return std::make_unique<JsonReader>(selection);
}

}  // namespace etl::flow
