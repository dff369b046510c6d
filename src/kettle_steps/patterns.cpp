// Java's regular expressions, and the functions that match and replace by them.

#include <algorithm>
#include <array>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

using flow::Cells;
using flow::Regex;

constexpr std::array<std::string_view, 12> kPosixClasses{"Alnum", "Alpha", "Blank", "Cntrl", "Digit", "Graph",
                                                         "Lower", "Print", "Punct", "Space", "Upper", "XDigit"};

// The escape at the front of `rest`, which is taken off.
std::string take_escape(std::string_view& rest, bool in_class) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return std::string(taken);
  };
  const char letter = rest.size() > 1 ? rest[1] : '\0';
  if (letter == 'Q') return take(std::min(rest.find("\\E"), rest.size()) + 2);
  if (letter == 'u') return "\\x{" + take(6).substr(2) + "}";
  const std::size_t close = rest.find('}');
  if ((letter != 'p' && letter != 'P') || !rest.substr(2).starts_with('{') || close == std::string_view::npos)
    return take(2);
  std::string name = take(close + 1).substr(3, close - 3);
  if (std::ranges::count(kPosixClasses, name) > 0 || name == "ASCII") {
    const std::string posix = fmt::format("[:{}{}:]", letter == 'P' ? "^" : "", to_lower(name));
    return in_class ? posix : "[" + posix + "]";
  }
  if (name.starts_with("Is")) name.erase(0, 2);
  return fmt::format("\\{}{{{}}}", letter, name);
}

// In Java's replacements \x is x, and $ takes as many digits as name a group.
std::string from_java_replacement(std::string_view text, std::size_t groups) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '$') {
      if (text[at] == '\\') ++at;
      if (at == text.size()) throw flow::RowError("the replacement ends with a backslash", "regex");
      result += text[at] == '$' ? "$$" : text.substr(at, 1);
    } else if (at + 1 < text.size() && data::is_digit(text[at + 1])) {
      std::size_t group = text[++at] - '0';
      while (at + 1 < text.size() && data::is_digit(text[at + 1]) && group * 10 + (text[at + 1] - '0') <= groups)
        group = group * 10 + (text[++at] - '0');
      result += fmt::format("${{{}}}", group);
    } else if (text.substr(at).starts_with("${")) {
      result += '$';
    } else {
      throw flow::RowError("a $ in the replacement names no group", "regex");
    }
  }
  return result;
}

// The pattern may differ from row to row. With a third argument, it is one of LIKE.
flow::Signature bind_matches(flow::Call& call) {
  call.expect({flow::kText, flow::kText, flow::kText}, 1);
  const auto compile = [like = call.size() == 3](std::string_view pattern) {
    std::string regex;
    for (const char c : pattern) regex += like && c == '%' ? ".*" : std::string(1, like && c == '?' ? '.' : c);
    return Regex(from_java_regex(regex));
  };
  if (const auto pattern = call.constant(1); pattern && !pattern->null) {
    return on_first(flow::row_by_row(flow::kBoolean, [regex = compile(pattern->bytes)](Cells cells, std::string&) {
      return Cell::of_number(regex.matches_whole(cells[0].bytes));
    }));
  }
  return flow::row_by_row(flow::kBoolean, [compile](Cells cells, std::string&) {
    try {
      return Cell::of_number(compile(cells[1].bytes).matches_whole(cells[0].bytes));
    } catch (const Error& error) {
      throw flow::RowError(error.what(), "regex");
    }
  });
}

flow::Signature bind_group(flow::Call& call) {
  call.expect({flow::kText, flow::kText, flow::kInteger});
  const Regex regex(from_java_regex(call.constant_text(1)));
  const auto group = static_cast<std::size_t>(call.constant_integer(2));
  if (group > regex.groups()) call.reject(fmt::format("has a pattern with {} groups", regex.groups()));
  return on_first(flow::row_by_row(flow::kText, [=](Cells cells, std::string&) {
    thread_local Regex::Groups groups;
    return regex.match_whole(cells[0].bytes, groups) && !data::is_null(groups[group]) ? Cell::of_bytes(groups[group])
                                                                                      : Cell{};
  }));
}

// A replacement that is NULL takes the place of a whole value only.
flow::Signature bind_replace(flow::Call& call) {
  call.expect({flow::kText, flow::kText, flow::kText});
  const auto replace = [regex = Regex(from_java_regex(call.constant_text(1)))](Cells cells, std::string& scratch) {
    if (cells[0].null || !regex.found_in(cells[0].bytes)) return cells[0];
    if (cells[2].null) return regex.matches_whole(cells[0].bytes) ? Cell{} : cells[0];
    return Cell::of_bytes(scratch =
                              regex.replace(cells[0].bytes, from_java_replacement(cells[2].bytes, regex.groups())));
  };
  return flow::row_by_row(flow::kText, replace, flow::Nulls::Pass);
}

const flow::FunctionSet kJavaPatterns("kettle", {{"kettle_matches", bind_matches},
                                                 {"kettle_group", bind_group},
                                                 {"kettle_replace", bind_replace}});

}  // namespace

std::string from_java_regex(std::string_view pattern) {
  // Java's dot stops at a carriage return too.
  std::string result = "(*ANYCRLF)";
  if (pattern.starts_with("(*")) result.clear();
  bool in_class = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char c = rest.front();
    if (c == '\\') {
      result += take_escape(rest, in_class);
      continue;
    }
    if (in_class && (c == '[' || rest.starts_with("&&")))
      fail("the regular expression {} has a class within a class", data::shown(pattern));
    const bool opens = c == '[';
    // A bracket that comes first in a class stands for itself.
    const std::size_t size = opens && rest.starts_with("[^]") ? 3 : opens && rest.starts_with("[]") ? 2 : 1;
    in_class = opens || (in_class && c != ']');
    result += rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return result;
}

void check_regex(const Step& step, const std::string& pattern) {
  if (step.checking() && names_variable(pattern)) return;
  try {
    static_cast<void>(Regex(from_java_regex(pattern)));
  } catch (const Error& error) {
    step.xml.unsupported(error.what());
  }
}

}  // namespace etl::kettle
