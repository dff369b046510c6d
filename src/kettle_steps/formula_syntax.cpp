#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "kettle_steps/formula.hpp"

namespace etl::kettle {
namespace {

constexpr int kDeepestFormula = 50;
constexpr int kLongestFormula = 500;  // operators and calls

// From the loosest to the tightest; a longer sign comes before its own start.
const std::vector<std::vector<std::string_view>> kFormulaSigns{
    {"<>", "<=", ">=", "=", "<", ">"}, {"&"}, {"+", "-"}, {"*", "/"}, {"^"}};

class FormulaReader {
 public:
  explicit FormulaReader(std::string_view text) : rest_(text) {}

  Formula whole() {
    take("=");
    Formula formula = operation(0);
    if (!trim(rest_).empty()) reject("an operator");
    return formula;
  }

 private:
  [[noreturn]] void reject(std::string_view wanted) const {
    fail("the formula needs {} {}", wanted, rest_.empty() ? "at its end" : "before " + data::shown(rest_));
  }

  bool take(std::string_view sign) {
    rest_ = trimmed(rest_, Trim::Left);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  template <typename Test>
  std::string take_while(Test test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  std::string take_until(char close) {
    std::string text = take_while([&](char c) { return c != close; });
    if (rest_.empty()) reject(std::string(1, close));
    rest_.remove_prefix(1);
    return text;
  }

  Formula call(std::string_view name, std::vector<Formula> arguments) {
    if (++calls_ > kLongestFormula) fail("the formula has more than {} operators and calls", kLongestFormula);
    return {Formula::Form::Call, std::string(name), std::move(arguments)};
  }

  Formula operation(std::size_t level) {
    if (level == kFormulaSigns.size()) return signed_term();
    Formula left = operation(level + 1);
    while (true) {
      const auto sign = std::ranges::find_if(kFormulaSigns[level], [&](std::string_view each) { return take(each); });
      if (sign == kFormulaSigns[level].end()) return left;
      Formula right = operation(level + 1);
      left = call(*sign, {std::move(left), std::move(right)});
    }
  }

  Formula signed_term() {
    if (++depth_ > kDeepestFormula) fail("the formula is nested more than {} deep", kDeepestFormula);
    Formula formula = take("-") ? call("NEGATE", {signed_term()}) : take("+") ? signed_term() : term();
    while (take("%")) formula = call("/", {std::move(formula), {Formula::Form::Number, "100"}});
    --depth_;
    return formula;
  }

  Formula term() {
    if (take("[")) return {Formula::Form::Field, take_until(']')};
    if (take("\"")) {
      std::string text = take_until('"');
      while (rest_.starts_with('"') && take("\"")) text += '"' + take_until('"');
      return {Formula::Form::Text, text};
    }
    if (take("(")) {
      Formula inner = operation(0);
      if (!take(")")) reject(")");
      return inner;
    }
    const std::string number = take_while([](char c) { return data::is_digit(c) || c == '.'; });
    if (!number.empty()) return {Formula::Form::Number, number};
    const std::string name = to_upper(take_while([](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }));
    if (name.empty() || !take("(")) reject("a value");
    std::vector<Formula> arguments;
    while (!take(")")) {
      if (!arguments.empty() && !take(";")) reject("; or )");
      arguments.push_back(operation(0));
    }
    return call(name, std::move(arguments));
  }

  std::string_view rest_;
  int depth_ = 0;
  int calls_ = 0;
};

}  // namespace

Formula Formula::parse(std::string_view text) { return FormulaReader(text).whole(); }

}  // namespace etl::kettle
