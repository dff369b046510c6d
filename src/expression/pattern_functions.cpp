// like and the regular expressions. A pattern is fixed, so it is compiled once and its faults show before a row moves.

#include "expression/function.hpp"
#include "expression/regex.hpp"

namespace etl::flow {
namespace {

template <typename Work>
Signature on_first_argument(const Type& result, const Work& work) {
  Signature signature = row_by_row(result, work);
  signature.arguments = 1;
  return signature;
}

// Each piece between two % is taken at its first place and never given back, so that no text makes it backtrack.
std::string like_as_regex(std::string_view pattern) {
  std::vector<std::string> pieces(1);
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\' && at + 1 < pattern.size()) ++at;
    if (c == '%') {
      pieces.emplace_back();
    } else {
      pieces.back() += c == '_' ? "." : Regex::quote(pattern.substr(at, 1));
    }
  }
  std::string regex = "(?s)\\A" + pieces[0];
  for (std::size_t i = 1; i < pieces.size(); ++i)
    regex += i + 1 < pieces.size() ? "(?>.*?" + pieces[i] + ")" : ".*" + pieces[i];
  return regex + "\\z";
}

Signature finding(const Regex& regex) {
  return on_first_argument(kBoolean, [regex](Cells cells, std::string& /*scratch*/) {
    return Cell::of_number(regex.found_in(cells[0].bytes) ? 1 : 0);
  });
}

Signature like(Call& call) {
  call.expect({kText, kText});
  return finding(Regex(like_as_regex(call.constant_text(1))));
}

Signature regexp_like(Call& call) {
  call.expect({kText, kText});
  return finding(Regex(call.constant_text(1)));
}

Signature regexp_extract(Call& call) {
  call.expect({kText, kText, kInteger}, 1);
  const Regex regex(call.constant_text(1));
  const auto group = static_cast<std::size_t>(call.size() > 2 ? call.constant_integer(2) : 0);
  if (group > regex.groups()) call.reject(fmt::format("has a pattern with {} groups", regex.groups()));
  return on_first_argument(kText, [regex, group](Cells cells, std::string& /*scratch*/) {
    thread_local Regex::Groups groups;
    return regex.search(cells[0].bytes, groups) && !data::is_null(groups[group]) ? Cell::of_bytes(groups[group])
                                                                                 : Cell{};
  });
}

Signature regexp_replace(Call& call) {
  call.expect({kText, kText, kText});
  const Regex regex(call.constant_text(1));
  return row_by_row(kText, [regex](Cells cells, std::string& scratch) {
    return Cell::of_bytes(scratch = regex.replace(cells[0].bytes, cells[2].bytes));
  });
}

const FunctionSet kPatternFunctions("", {{"like", like},
                                         {"regexp_like", regexp_like},
                                         {"regexp_extract", regexp_extract},
                                         {"regexp_replace", regexp_replace}});

}  // namespace
}  // namespace etl::flow
