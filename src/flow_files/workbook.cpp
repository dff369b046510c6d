#include "flow_files/workbook.hpp"

#include <fcntl.h>

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/zip_archive.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

constexpr std::int64_t kDaysFrom1900 = 25'569;
constexpr std::int64_t kDaysFrom1904 = 24'107;

bool shows_date(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (c == '"' || c == '[') {
      const std::size_t end = std::min(code.find(c == '[' ? ']' : c, at + 1), code.size());
      if (c == '[' && end > at + 1 && code.find_first_not_of("hHmMsS", at + 1) == end) return true;
      at = end;
    } else if (std::string_view("yYmMdDhHsS").find(c) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

// The ranges from 27 and from 50 are those of Chinese, Japanese and Korean editions, and from 71 of the Thai.
bool is_built_in_date(int id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58) ||
         (id >= 71 && id <= 81);
}

}  // namespace

void SheetRow::clear() {
  constexpr std::size_t kLongestKept = 1024;
  while (!cells.empty() && cells.back().kind == SheetCell::Kind::Empty) cells.pop_back();
  for (SheetCell& each : cells) {
    each.kind = SheetCell::Kind::Empty;
    if (each.text.capacity() > kLongestKept) std::string().swap(each.text);
  }
}

SheetCell& SheetRow::cell(std::size_t column) {
  if (column >= kMaxSheetColumns) fail("row {} has more than the limit of {} columns", number, kMaxSheetColumns);
  if (column >= cells.size()) cells.resize(column + 1);
  return cells[column];
}

void NumberStyles::add_format(int id, std::string_view code) { own_formats[id] = shows_date(code); }

void NumberStyles::set_number(SheetCell& cell, double number, std::size_t style) const {
  constexpr double kEndOfCalendar = 2'958'466;
  constexpr double kMillisPerDay = 86'400'000;
  cell.kind = SheetCell::Kind::Number;
  cell.number = number;
  const int format = style < style_formats.size() ? style_formats[style] : 0;
  const auto own = own_formats.find(format);
  const bool date = own == own_formats.end() ? is_built_in_date(format) : own->second;
  if (!date || std::isnan(number) || std::abs(number) >= kEndOfCalendar) return;
  // Excel believes in a 29 February 1900, its day 60. Days before 1900 are written only by programs that do not.
  if (!from_1904 && number >= 60 && number < 61) return cell.set_text(SheetCell::Kind::Error, "29 February 1900");
  const std::int64_t epoch = from_1904 ? kDaysFrom1904 : kDaysFrom1900 - (number >= 0 && number < 60 ? 1 : 0);
  cell.micros = std::llround(number * kMillisPerDay) * 1000 - epoch * data::kMicrosPerDay;
  if (cell.micros >= data::kFirstDay * data::kMicrosPerDay && cell.micros < (data::kLastDay + 1) * data::kMicrosPerDay)
    cell.kind = SheetCell::Kind::Moment;
}

void set_iso_moment(SheetCell& cell, std::string_view text) {
  const data::Type exact{.scale = data::kMicroDigits};
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (data::parse_time(text, exact, {}, cell.micros) == data::Problem::None) {
    cell.micros -= kDaysFrom1900 * data::kMicrosPerDay;
  } else if (data::parse_timestamp(text, exact, {}, cell.micros) != data::Problem::None) {
    return cell.set_text(SheetCell::Kind::Text, text);
  }
  cell.kind = SheetCell::Kind::Moment;
  cell.number = to_serial(cell.micros);
}

std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

double to_serial(std::int64_t micros) {
  return static_cast<double>(micros + kDaysFrom1900 * data::kMicrosPerDay) / data::kMicrosPerDay;
}

std::unique_ptr<Workbook> open_workbook(const Document& document) {
  std::string start(document.content.value_or("").substr(0, 64));
  if (!document.content) {
    start.resize(64);
    start.resize(read_some(open_file(document.path, O_RDONLY).get(), start.data(), start.size(), document.path));
  }
  const std::string name = document.name();
  if (start.starts_with(kCompoundFileMark)) return open_xls(hold_whole(bytes_of(document), name), name);
  if (!start.starts_with("PK")) {
    fail("{} is not a workbook in xlsx, xls or ods; it starts with {}", name, data::shown(start.substr(0, 20)));
  }
  const ZipArchive archive(document);
  return archive.has("content.xml") ? open_ods(archive, name) : open_xlsx(archive, name);
}

}  // namespace etl::flow
