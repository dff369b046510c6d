#include "spool/control_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestControlLine = 64 << 10;

// Transfer tools and editors use these for a file that is not the real one, or not yet.
constexpr std::array<std::string_view, 18> kDraftExtensions{"TMP", "TEMP", "PART", "PARTIAL", "NEW",    "WRITING",
                                                            "SWP", "SWO",  "SWX",  "SAVE",    "BAK",    "ORIG",
                                                            "OLD", "LOCK", "MD5",  "SHA1",    "SHA256", "REASON"};

std::optional<ControlName> parse_long_name(std::string_view rest) {
  const std::size_t dot = rest.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : rest.substr(dot + 1);
  if (std::ranges::count(kDraftExtensions, extension) > 0 || extension.ends_with('~')) return std::nullopt;
  if (!extension.empty() && extension.size() < 8) rest = rest.substr(0, dot);
  if (rest.size() <= 8 || !all_digits(rest.substr(rest.size() - 8))) return std::nullopt;
  std::string_view source = rest.substr(0, rest.size() - 8);
  if (source.ends_with('.')) source.remove_suffix(1);
  return ControlName{escape_bytes(source), std::string(rest.substr(rest.size() - 8))};
}

std::string in_nearest_year(std::string_view month_and_day, Date today) {
  std::optional<Date> nearest;
  for (int year = today.year() - 4; year <= today.year() + 4; ++year) {
    const auto date = Date::try_parse(fmt::format("{:04}{}", year, month_and_day));
    if (date && (!nearest || std::abs(*date - today) < std::abs(*nearest - today))) nearest = date;
  }
  return nearest ? nearest->compact() : fmt::format("{:04}{}", today.year(), month_and_day);
}

std::string line_defect(const std::vector<std::string_view>& words) {
  const std::string name = escape_bytes(words[0].substr(0, 300));
  if (words[0].find_first_of("/\\") != std::string_view::npos || words[0] == "." || words[0] == "..") {
    return fmt::format("\"{}\" names a folder; a data file must lie directly in receive", name);
  }
  if (words[0].size() > 255) return "the name is longer than 255 bytes";
  const auto is_count = [](std::string_view word) { return all_digits(word) && parse_integer(word); };
  if (words.size() > 3 || !std::all_of(words.begin() + 1, words.end(), is_count)) {
    const std::string_view line(words.front().begin(), words.back().end());
    return fmt::format("\"{}\" is not \"name [bytes [records]]\"; a name has no spaces, and a count only digits",
                       escape_bytes(line.substr(0, 300)));
  }
  return "";
}

}  // namespace

std::optional<ControlName> ControlName::parse(std::string_view name, Date today) {
  const std::string upper = to_upper(name);
  const std::string_view text = upper;
  if (text.starts_with("DIR.")) return parse_long_name(text.substr(4));
  if (text.size() <= 5 || text[0] != 'D' || !all_digits(text.substr(text.size() - 4))) return std::nullopt;
  return ControlName{escape_bytes(text.substr(1, text.size() - 5)),
                     in_nearest_year(text.substr(text.size() - 4), today), true};
}

ControlFile ControlFile::parse(std::string_view text) {
  ControlFile control;
  std::string plain;
  try {
    plain = saved_text(text, "the control file");
  } catch (const Error& error) {
    return {{}, error.what()};
  }
  if (plain.find('\0') != std::string::npos)
    return {{}, "the control file holds a NUL, as UTF-16 without a byte order mark does; save it as UTF-8"};
  std::ranges::replace(plain, '\r', '\n');
  std::set<std::string_view> seen;
  std::size_t number = 0;
  std::size_t listed = 0;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    ++number;
    if (line.size() > kLongestControlLine)
      return {
          {},
          fmt::format("line {} of the control file is longer than the limit of {} bytes", number, kLongestControlLine)};
    const std::vector<std::string_view> words = split_words(line);
    if (words.empty()) continue;
    if (listed++ == kMostFilesInDelivery) return {{}, fmt::format("it lists more than {} files", kMostFilesInDelivery)};
    std::string defect = line_defect(words);
    if (defect.empty() && !seen.insert(words[0]).second) defect = escape_bytes(words[0]) + " is listed twice";
    if (defect.empty()) {
      const auto count = [&](std::size_t index) { return index < words.size() ? *parse_integer(words[index]) : -1; };
      control.lines.push_back({std::string(words[0]), count(1), count(2)});
    } else if (control.defect.empty()) {
      control.defect = fmt::format("line {} of the control file: {}", number, defect);
    }
  }
  return control;
}

}  // namespace etl
