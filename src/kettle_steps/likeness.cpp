// The Calculator's measures of how alike two texts are, or sound.

#include <algorithm>
#include <numeric>

#include "kettle_steps/common.hpp"
#include "kettle_steps/text_edits.hpp"

namespace etl::kettle {
namespace {

using Word = std::u32string;

// They take time by the product of the lengths.
constexpr std::size_t kLongestCompared = 10'000;

// With `swaps`, exchanging two neighbours is one edit.
Cell edit_distance(const Word& one, const Word& other, bool swaps) {
  std::vector<std::int64_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::int64_t> above = row;
  std::vector<std::int64_t> before = row;
  for (std::size_t i = 1; i <= one.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = static_cast<std::int64_t>(i);
    for (std::size_t j = 1; j <= other.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      if (swaps && i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return Cell::of_number(row.back());
}

double jaro(const Word& one, const Word& other) {
  const Word& shorter = one.size() > other.size() ? other : one;
  const Word& longer = one.size() > other.size() ? one : other;
  const std::size_t reach = std::max<std::size_t>(longer.size() / 2, 1) - 1;
  std::vector<bool> taken(longer.size());
  Word matched;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    for (std::size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, longer.size()); ++j) {
      if (taken[j] || shorter[i] != longer[j]) continue;
      taken[j] = true;
      matched += shorter[i];
      break;
    }
  }
  if (matched.empty()) return 0;
  std::size_t misplaced = 0;
  for (std::size_t j = 0, next = 0; j < longer.size(); ++j) {
    if (taken[j] && longer[j] != matched[next++]) ++misplaced;
  }
  const auto share = [](std::size_t part, std::size_t all) {
    return static_cast<double>(part) / static_cast<double>(all);
  };
  const std::size_t count = matched.size();
  return (share(count, one.size()) + share(count, other.size()) + share(count - misplaced / 2, count)) / 3;
}

double jaro_winkler(const Word& one, const Word& other) {
  const double plain = jaro(one, other);
  const auto prefix = static_cast<double>(std::ranges::mismatch(one, other).in1 - one.begin());
  const double weight = std::min(0.1, 1 / static_cast<double>(std::max({one.size(), other.size(), std::size_t{1}})));
  return plain < 0.7 ? plain : plain + weight * prefix * (1 - plain);
}

flow::Binder measuring(const data::Type& result, Cell (*measure)(const Word&, const Word&)) {
  return [=](flow::Call& call) {
    call.expect({flow::kText, flow::kText});
    return flow::row_by_row(result, [measure](flow::Cells cells, std::string&) {
      const Word one = code_points(cells[0].bytes);
      const Word other = code_points(cells[1].bytes);
      if (std::max(one.size(), other.size()) > kLongestCompared)
        throw flow::RowError(fmt::format("texts of more than {} characters are not compared", kLongestCompared),
                             "length");
      return measure(one, other);
    });
  };
}

Cell sound_code(std::string_view text, bool refined, std::string& code) {
  const std::string_view digits = refined ? "01360240043788015936020505" : "01230120022455012623010202";
  code.clear();
  char last = 0;
  for (const char letter : to_upper(text)) {
    if (letter < 'A' || letter > 'Z') continue;
    const bool first = code.empty();
    if (first) code += letter;
    if (!refined && !first && (letter == 'H' || letter == 'W')) continue;
    const char digit = digits[letter - 'A'];
    if (std::exchange(last, digit) != digit && (refined || (!first && digit != '0'))) code += digit;
  }
  if (!refined && !code.empty()) code.resize(4, '0');
  return Cell::of_bytes(code);
}

flow::Binder sounding(bool refined) {
  return [refined](flow::Call& call) {
    call.expect({flow::kText});
    return flow::row_by_row(flow::kText, [refined](flow::Cells cells, std::string& code) {
      return sound_code(cells[0].bytes, refined, code);
    });
  };
}

const flow::FunctionSet kLikeness(
    "kettle",
    {{"kettle_levenshtein",
      measuring(flow::kInteger, [](const Word& a, const Word& b) { return edit_distance(a, b, false); })},
     {"kettle_damerau",
      measuring(flow::kInteger, [](const Word& a, const Word& b) { return edit_distance(a, b, true); })},
     {"kettle_jaro", measuring(flow::kFloat, [](const Word& a, const Word& b) { return Cell::of_real(jaro(a, b)); })},
     {"kettle_jaro_winkler",
      measuring(flow::kFloat, [](const Word& a, const Word& b) { return Cell::of_real(jaro_winkler(a, b)); })},
     {"kettle_soundex", sounding(false)},
     {"kettle_refined_soundex", sounding(true)}});

}  // namespace
}  // namespace etl::kettle
