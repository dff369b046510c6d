// The first line is a control file's name, and the rest is its content.

#include "spool/control_file.hpp"

#include <set>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"

namespace etl::fuzz {
namespace {

// Messages go into JSON, reason files and terminals.
void require_printable(std::string_view text) {
  const bool controls = std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
  require(!controls && data::is_valid_utf8(text), "a message is fit to print", text);
}

bool check_control_name(std::string_view name, Date today) {
  require_same(unescape_bytes(escape_bytes(name)), name, "escaping loses nothing");
  const auto read = ControlName::parse(name, today);
  const auto lower = ControlName::parse(to_lower(name), today);
  require(read.has_value() == lower.has_value(), "letter case changes nothing", name);
  if (!read) return false;
  require(read->source == lower->source && read->digits == lower->digits, "letter case changes nothing", name);
  require(read->digits.size() == 8 && all_digits(read->digits), "a date has eight digits", read->digits);
  require_printable(read->source);
  if (read->short_form && read->date() && !read->digits.ends_with("0229")) {
    require(std::abs(*read->date() - today) <= 183, "the short form takes the nearest year", read->digits);
  }
  const auto again = ControlName::parse("dir." + unescape_bytes(read->source) + "." + read->digits, today);
  require(again && again->source == read->source && again->digits == read->digits, "the forms agree", name);
  return true;
}

std::string control_text(const ControlFile& control, std::string_view gap, std::string_view line_end) {
  std::string text;
  for (const ControlLine& line : control.lines) {
    text.append(gap).append(line.name);
    if (line.bytes >= 0) text.append(gap).append(std::to_string(line.bytes));
    if (line.records >= 0) text.append(gap).append(std::to_string(line.records));
    text += line_end;
  }
  return text;
}

bool check_control_content(std::string_view text) {
  const ControlFile control = ControlFile::parse(text);
  require_printable(control.defect);
  std::set<std::string> names;
  for (const ControlLine& line : control.lines) {
    const bool plain = line.name.find_first_of(std::string_view("/\\\n\0", 4)) == std::string::npos;
    require(plain && !line.name.empty() && line.name != "." && line.name != ".." && line.name.size() <= 255,
            "a listed name is that of a file in the folder", line.name);
    require(names.insert(line.name).second, "no file is listed twice", line.name);
    require(line.bytes >= -1 && line.records >= -1, "counts are not negative", line.name);
  }
  const std::string clean = control_text(control, " ", "\n");
  if (clean.ends_with("\x1A\n")) return false;
  for (const std::string& saved : {clean, "\xEF\xBB\xBF" + control_text(control, "\t", " \r\n\r\n") + "\x1A"}) {
    const ControlFile again = ControlFile::parse(saved);
    require(again.defect.empty(), "good lines stay good", again.defect);
    require_same(control_text(again, " ", "\n"), clean, "a BOM, CRLF, tabs and blank lines change nothing");
  }
  return control.defect.empty();
}

bool fuzz_control_file(std::string_view input) {
  const Date today = Date::parse("2024-01-01") + static_cast<int>(input.size() * 37 % 1461);
  const bool named = check_control_name(take_line(input), today);
  return check_control_content(input) && named;
}

const bool kControlFileAdded = add_target("control_file", fuzz_control_file);

}  // namespace
}  // namespace etl::fuzz
