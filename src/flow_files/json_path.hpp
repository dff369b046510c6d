#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flow_files/json_tree.hpp"

namespace etl::flow {

// JSONPath: $.a.b, ['a b'], [0], [-1], [1,2], [1:3], [*], .*, ..name, and filters such as [?(@.kind == 'x' && @.n >
// 2)]. The leading "$." may be left out.
class JsonPath {
 public:
  // Stands for the last key of the path, in an object that lacks it.
  static constexpr JsonTree::Index kAbsent = UINT32_MAX;

  // An Error if it is not such a path.
  explicit JsonPath(std::string_view text);

  // Appends the matches, in the document's order.
  void select(const JsonTree& tree, JsonTree::Index from, std::vector<JsonTree::Index>& found) const;
  // Whether it can match at most once.
  bool is_definite() const;
  // Its keys, if it has nothing else but [*].
  std::optional<std::vector<std::string>> keys() const;

 private:
  struct Test {
    std::shared_ptr<JsonPath> path;
    std::string comparison;  // empty: the path exists
    std::string value;
    bool negated = false;
  };
  struct Step {
    enum class Kind : std::uint8_t { Key, All, Indexes, Slice, Filter } kind = Kind::Key;
    bool at_any_depth = false;
    std::string key;
    std::vector<std::int64_t> numbers;
    std::vector<std::vector<Test>> filter;  // any of these, each needing all of its tests
  };
  friend class JsonPathParser;

  void walk(const JsonTree& tree, JsonTree::Index node, std::size_t step, std::vector<JsonTree::Index>& found) const;
  void walk_items(const JsonTree& tree, JsonTree::Index node, std::size_t step,
                  std::vector<JsonTree::Index>& found) const;
  static bool passes(const JsonTree& tree, JsonTree::Index node, const Step& step);

  std::vector<Step> steps_;
};

}  // namespace etl::flow
