#include "base/parameters.hpp"

#include <algorithm>
#include <array>

#include "base/date.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::string_view kNameLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::size_t kLongestExpansion = std::size_t{32} << 20;
constexpr std::array<std::string_view, 5> kBuiltIn{"TXDATE", "SYSTEM", "JOB", "SOURCE", "AUTO_HOME"};

std::string_view leading_name(std::string_view text) { return text.substr(0, text.find_first_not_of(kNameLetters)); }

std::optional<Date> move_date(Date date, char sign, std::string_view word) {
  if (sign == '@') {
    if (word == "month_start") return date.month_start();
    if (word == "month_end") return date.month_end();
    if (word == "week_start") return date.week_start();
    if (word == "week_end") return date.week_start() + 6;
    if (word == "year_start") return Date::from_parts(date.year(), 1, 1);
    if (word == "year_end") return Date::from_parts(date.year(), 12, 31);
    return std::nullopt;
  }
  const std::string_view digits = word.substr(0, word.find_first_not_of("0123456789"));
  if ((sign != '+' && sign != '-') || digits.empty() || digits.size() > 4) return std::nullopt;
  const int count = std::stoi(std::string(digits)) * (sign == '-' ? -1 : 1);
  const std::string_view unit = word.substr(digits.size());
  if (unit.empty() || unit == "d") return date + count;
  if (unit == "w") return date + 7 * count;
  if (unit == "m") return date.plus_months(count);
  if (unit == "y") return date.plus_months(12 * count);
  return std::nullopt;
}

std::optional<std::string> format_date(Date date, std::string_view pattern) {
  const std::string digits = date.compact();
  const std::array<std::pair<std::string_view, std::string>, 4> fields{{{"YYYY", digits.substr(0, 4)},
                                                                        {"YY", digits.substr(2, 2)},
                                                                        {"MM", digits.substr(4, 2)},
                                                                        {"DD", digits.substr(6, 2)}}};
  std::string text;
  while (!pattern.empty()) {
    const auto* field = std::ranges::find_if(fields, [&](const auto& f) { return pattern.starts_with(f.first); });
    if (field != fields.end()) {
      text += field->second;
      pattern.remove_prefix(field->first.size());
    } else if (std::string_view("-/._ ").find(pattern[0]) != std::string_view::npos) {
      text += pattern[0];
      pattern.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace

void check_parameter_name(std::string_view name) {
  if (name.empty() || leading_name(name) != name || all_digits(name.substr(0, 1))) {
    fail("\"{}\" cannot name a parameter; use letters, digits and _, with no digit first", name);
  }
  if (std::ranges::find(kBuiltIn, name) != kBuiltIn.end()) fail("the parameter {} is built in and cannot be set", name);
}

ParameterMap read_parameters(const ObjectReader& reader) {
  ParameterMap values;
  for (const auto& [name, value] : reader.members("params")) {
    try {
      check_parameter_name(name);
    } catch (const Error& error) {
      fail("{}: {}", reader.where("params"), error.what());
    }
    // A JSON fraction has been through a double, so its digits cannot be trusted.
    if (!value->is_string() && !value->is_number_integer()) {
      reader.reject("params", fmt::format("needs the value of {} in double quotes", name));
    }
    values[name] = value->is_string() ? value->get<std::string>() : value->dump();
  }
  return values;
}

std::optional<Placeholder> find_placeholder(std::string_view text, std::size_t from) {
  const std::size_t begin = text.find("${", from);
  const std::size_t close = text.find('}', begin);
  if (close == std::string_view::npos) return std::nullopt;
  return Placeholder{begin, close + 1, text.substr(begin + 2, close - begin - 2)};
}

bool Parameters::defines(std::string_view expression) const { return values_.contains(leading_name(expression)); }

std::string Parameters::evaluate(std::string_view expression) const {
  const std::string_view name = leading_name(expression);
  const auto found = values_.find(name);
  if (found == values_.end()) {
    std::vector<std::string> names;
    names.reserve(values_.size());
    for (const auto& entry : values_) names.push_back(entry.first);
    fail("${{{}}}: no parameter is called {}{}", expression, name, suggestion(name, names));
  }
  std::string_view rest = expression.substr(name.size());
  if (rest.empty()) return found->second;

  std::optional<Date> date = Date::try_parse(found->second);
  if (!date) fail("${{{}}}: {} is \"{}\", which is not a date", expression, name, found->second);
  while (!rest.empty() && rest[0] != ':') {
    const std::string_view word = leading_name(rest.substr(1));
    date = move_date(*date, rest[0], word);
    if (!date || date->year() < 1 || date->year() > 9999) {
      fail("${{{}}}: cannot apply \"{}\"; write -1d, +2w, -1m, +1y, @month_start or @month_end", expression, rest);
    }
    rest.remove_prefix(word.size() + 1);
  }
  const auto text = format_date(*date, rest.empty() ? "YYYY-MM-DD" : rest.substr(1));
  if (!text) fail("${{{}}}: a date format is made of YYYY, YY, MM, DD and separators", expression);
  return *text;
}

std::string Parameters::expand(std::string_view text) const {
  std::string result;
  while (const auto found = find_placeholder(text)) {
    result += text.substr(0, found->begin);
    const bool escaped = found->begin > 0 && text[found->begin - 1] == '$';
    result += escaped ? fmt::format("{{{}}}", found->expression) : evaluate(found->expression);
    if (result.size() > kLongestExpansion)
      fail("with ${{{}}}, a text is longer than the limit of {} MiB", found->expression, kLongestExpansion >> 20);
    text.remove_prefix(found->end);
  }
  return result.append(text);
}

}  // namespace etl
