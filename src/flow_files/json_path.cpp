#include "flow_files/json_path.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rows/values.hpp"

namespace etl::flow {

class JsonPathParser {
 public:
  using Step = JsonPath::Step;

  explicit JsonPathParser(std::string_view text) : whole_(text), rest_(trim(text)) {}

  std::vector<Step> parse() {
    std::vector<Step> steps;
    if (rest_.empty()) refuse();
    if (!take("$") && !take("@") && !rest_.starts_with('[') && !rest_.starts_with('.')) steps.push_back(bare_step());
    while (!rest_.empty() && rest_ != ".") {
      const bool deep = take("..");
      const bool dotted = deep || take(".");
      if (!dotted && !rest_.starts_with('[')) refuse();
      steps.push_back(take("[") ? bracket_step() : bare_step());
      steps.back().at_any_depth = deep;
      if (steps.size() > kMaxNesting) refuse();
    }
    // Each multiplies the work by the document's depth.
    constexpr int kMostDescents = 3;
    if (std::ranges::count(steps, true, &Step::at_any_depth) > kMostDescents)
      fail(R"({} has more than the limit of {} "..")", data::shown(whole_), kMostDescents);
    return steps;
  }

 private:
  [[noreturn]] void refuse() const {
    fail("{} is not a JSONPath that is understood, at {}", data::shown(whole_), data::shown(rest_));
  }
  bool take(std::string_view token) {
    const bool there = trim(rest_).starts_with(token);
    if (there) rest_ = trim(rest_).substr(token.size());
    return there;
  }
  std::string_view take_until(std::string_view stops) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(word.size());
    return word;
  }
  std::optional<std::string> quoted() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!take(quote)) continue;
      std::string text(take_until(quote));
      if (!take(quote)) refuse();
      return text;
    }
    return std::nullopt;
  }

  Step bare_step() {
    const std::string_view key = take_until(".[(");
    if (key.empty() || rest_.starts_with('(')) refuse();
    return {.kind = key == "*" ? Step::Kind::All : Step::Kind::Key, .key = std::string(key)};
  }

  Step bracket_step() {
    Step step;
    if (take("*")) {
      step.kind = Step::Kind::All;
    } else if (take("?(")) {
      step.kind = Step::Kind::Filter;
      do {
        step.filter.emplace_back();
        do step.filter.back().push_back(test());
        while (take("&&"));
      } while (take("||"));
      if (!take(")")) refuse();
    } else if (auto key = quoted()) {
      step.key = std::move(*key);
    } else {
      step = number_step(take_until("]"));
    }
    if (!take("]")) refuse();
    return step;
  }

  Step number_step(std::string_view text) const {
    const bool slice = text.find(':') != std::string_view::npos;
    Step step{.kind = slice ? Step::Kind::Slice : Step::Kind::Indexes};
    for (const std::string_view part : split(text, slice ? ':' : ',')) {
      auto number = parse_integer(trim(part));
      if (slice && trim(part).empty()) number = step.numbers.empty() ? 0 : INT32_MAX;
      if (!number || (slice && step.numbers.size() == 2)) refuse();
      step.numbers.push_back(*number);
    }
    return step;
  }

  JsonPath::Test test() {
    JsonPath::Test test{.negated = take("!")};
    if (!take("@")) refuse();
    test.path = std::make_shared<JsonPath>("$" + std::string(take_until("=!<>&|()")));
    for (const std::string_view comparison : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!take(comparison)) continue;
      test.comparison = comparison;
      auto text = quoted();
      test.value = text ? std::move(*text) : std::string(trim(take_until("&|)")));
      if (!text && test.value.find_first_of("@$") != std::string::npos) refuse();
      break;
    }
    return test;
  }

  std::string_view whole_;
  std::string_view rest_;
};

namespace {

bool compares(const JsonTree& tree, JsonTree::Index node, std::string_view comparison, std::string_view value) {
  const std::string_view text = tree.text(node);
  std::partial_ordering order = text <=> value;
  if (tree.kind(node) == JsonTree::Kind::Number) {
    long double left = 0;
    long double right = 0;
    std::from_chars(text.begin(), text.end(), left);
    const bool numeric = !value.empty() && std::from_chars(value.begin(), value.end(), right).ptr == value.end();
    order = numeric ? left <=> right : std::partial_ordering::unordered;
  }
  if (comparison == "!=") return order != 0;
  return (order == 0 && comparison.ends_with('=')) || (order < 0 && comparison[0] == '<') ||
         (order > 0 && comparison[0] == '>');
}

}  // namespace

JsonPath::JsonPath(std::string_view text) : steps_(JsonPathParser(text).parse()) {}

bool JsonPath::is_definite() const {
  return std::ranges::all_of(steps_, [](const Step& step) {
    return !step.at_any_depth &&
           (step.kind == Step::Kind::Key || (step.kind == Step::Kind::Indexes && step.numbers.size() == 1));
  });
}

std::optional<std::vector<std::string>> JsonPath::keys() const {
  std::vector<std::string> keys;
  for (const Step& step : steps_) {
    if (step.at_any_depth || (step.kind != Step::Kind::Key && (step.kind != Step::Kind::All || step.key == "*"))) {
      return std::nullopt;
    }
    if (step.kind == Step::Kind::Key) keys.push_back(step.key);
  }
  return keys;
}

void JsonPath::select(const JsonTree& tree, JsonTree::Index from, std::vector<JsonTree::Index>& found) const {
  walk(tree, from, 0, found);
}

bool JsonPath::passes(const JsonTree& tree, JsonTree::Index node, const Step& step) {
  const auto holds = [&](const Test& test) {
    std::vector<JsonTree::Index> found;
    test.path->select(tree, node, found);
    const bool there = !found.empty() && found[0] != kAbsent;
    if (test.comparison.empty()) return there != test.negated;
    return (there ? compares(tree, found[0], test.comparison, test.value) : test.comparison == "!=") != test.negated;
  };
  return std::ranges::any_of(step.filter, [&](const auto& tests) { return std::ranges::all_of(tests, holds); });
}

void JsonPath::walk_items(const JsonTree& tree, JsonTree::Index node, std::size_t step,
                          std::vector<JsonTree::Index>& found) const {
  std::vector<JsonTree::Index> items;
  for (auto child = node + 1; child < tree.end(node); child = tree.end(child)) items.push_back(child);
  const auto size = std::ssize(items);
  std::vector<std::int64_t> numbers = steps_[step].numbers;
  for (std::int64_t& number : numbers) number += number < 0 ? size : 0;
  if (steps_[step].kind == Step::Kind::Slice) {
    for (auto i = std::max<std::int64_t>(numbers[0], 0); i < std::min(numbers[1], size); ++i) {
      walk(tree, items[i], step + 1, found);
    }
    return;
  }
  for (const std::int64_t i : numbers) {
    if (i >= 0 && i < size) walk(tree, items[i], step + 1, found);
  }
}

void JsonPath::walk(const JsonTree& tree, JsonTree::Index node, std::size_t step,
                    std::vector<JsonTree::Index>& found) const {
  if (step == steps_.size()) return found.push_back(node);
  const Step& current = steps_[step];
  const bool object = tree.kind(node) == JsonTree::Kind::Object;
  const JsonTree::Index end = tree.end(node);
  if (current.kind == Step::Kind::Key && object) {
    JsonTree::Index child = node + 1;
    while (child < end && tree.key(child) != current.key) child = tree.end(child);
    if (child < end) walk(tree, child, step + 1, found);
    if (child == end && step + 1 == steps_.size() && !current.at_any_depth) found.push_back(kAbsent);
  } else if (current.kind == Step::Kind::Filter && object) {
    if (passes(tree, node, current)) walk(tree, node, step + 1, found);
  } else if (current.kind == Step::Kind::All || (current.kind == Step::Kind::Filter && !current.at_any_depth)) {
    for (auto child = node + 1; child < end; child = tree.end(child)) {
      if (current.kind == Step::Kind::All || passes(tree, child, current)) walk(tree, child, step + 1, found);
    }
  } else if (!current.numbers.empty() && tree.kind(node) == JsonTree::Kind::Array) {
    walk_items(tree, node, step, found);
  }
  for (auto child = node + 1; current.at_any_depth && child < end; child = tree.end(child)) {
    if (tree.is_container(child)) walk(tree, child, step, found);
  }
}

}  // namespace etl::flow
