#include "formats/record_speller.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/limits.hpp"
#include "rows/moments.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {
namespace {

constexpr auto kNone = std::string_view::npos;

}  // namespace

RecordSpeller::RecordSpeller(const FileFormat& format, Schema columns)
    : format_(format), columns_(std::move(columns)), encoding_(format.encoding), utf8_(is_utf8_name(format.encoding)) {
  if (!format.widths.empty() && format.widths.size() != columns_.size()) {
    fail("\"widths\" lists {} fields, but there are {} to write", format.widths.size(), columns_.size());
  }
  if (!format.widths.empty() && encoding_.newline() != "\n")
    fail("fixed widths cannot be written in {}", format.encoding);
}

void RecordSpeller::add_heading() {
  if (format_.marks_utf8 && utf8_) pending_ = kUtf8Mark;
  if (!format_.header) return;
  std::vector<std::string_view> names;
  for (const Field& field : columns_) names.emplace_back(field.name);
  add_record(names.data(), 0);
}

// Some converters map two characters to one byte without complaint, so what is written must also read back.
std::string RecordSpeller::encoded(std::string_view text) {
  const auto bytes = encoding_.encode(text);
  std::string back;
  if (!bytes || !encoding_.decode(*bytes, back) || back != text) {
    fail("{} cannot be written in {}", shown(text), format_.encoding);
  }
  return *bytes;
}

std::string_view RecordSpeller::spell(std::string_view value, const Type& type) {
  const Notation& notation = format_.notation;
  if (type.is_number() && notation.decimal_mark != '.') {
    scratch_ = value;
    std::ranges::replace(scratch_, '.', notation.decimal_mark);
    return scratch_;
  }
  const bool moment = type.kind == Kind::Date || type.kind == Kind::Time || type.kind == Kind::Timestamp;
  if (moment && !notation.pattern(type.kind).empty()) {
    std::int64_t number = 0;
    const bool read = number_parser(type.kind)(value, {.scale = kMicroDigits}, {}, number) == Problem::None;
    auto text = read ? format_moment(type.kind, number, notation.pattern(type.kind)) : std::nullopt;
    if (!text) fail("{} cannot be written as {}", shown(value), notation.pattern(type.kind));
    return scratch_ = std::move(*text);
  }
  const std::size_t start = value.find_first_not_of(' ');
  const bool formula = start != kNone && std::string_view("=+-@\t\r").find(value[start]) != kNone;
  if (!format_.guards_formulas || !formula || type.is_number() || split_decimal(value)) return value;
  ++losses_.guarded;
  return (scratch_ = "'").append(value);
}

void RecordSpeller::add_delimited(std::string_view value) {
  const std::string& delimiter = format_.delimiter;
  // With "|@|" between fields, a value that ends in "|@" is as harmful as one that holds all three.
  bool breaks = value.find(delimiter) != kNone || value.find('\n') != kNone || value.find('\r') != kNone;
  if (!breaks && delimiter.size() > 1) breaks = (std::string(value) + delimiter).find(delimiter) != value.size();
  breaks = breaks || without_trailing_spaces(value) == format_.null_text || value.starts_with(kUtf8Mark);
  const bool blurs = value.empty() || value.back() == ' ';
  if (format_.quote == 0) {
    if (breaks) fail(R"({} holds the delimiter, a line break or the "null" text; use "format": "csv")", shown(value));
    losses_.blurred += blurs ? 1 : 0;
  } else if (breaks || blurs || value.find(format_.quote) != kNone) {
    pending_ += format_.quote;
    for (const char c : value) pending_.append(c == format_.quote ? 2 : 1, c);
    pending_ += format_.quote;
    return;
  }
  pending_ += value;
}

void RecordSpeller::add_fixed(std::string_view value, std::size_t width, bool right_aligned) {
  const std::size_t size = utf8_ || is_ascii(value) ? value.size() : encoded(value).size();
  if (size > width) fail("{} takes {} bytes, but its width is {}", shown(value), size, width);
  if (value.find_first_of("\n\r\x1F") != kNone) fail("{} holds a line break or separator", shown(value));
  if (value.starts_with(kUtf8Mark)) fail("{} starts with a byte order mark, which a load would drop", shown(value));
  pending_.append(right_aligned ? width - size : 0, ' ').append(value).append(right_aligned ? 0 : width - size, ' ');
}

void RecordSpeller::add_record(const std::string_view* fields, std::int64_t row) {
  const std::size_t start = pending_.size();
  const bool fixed = !format_.widths.empty();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    try {
      const Type type = row == 0 ? Type{} : columns_[i].type;
      const bool null = is_null(fields[i]);
      const std::string_view value = !null               ? spell(fields[i], type)
                                     : format_.null_text ? std::string_view(*format_.null_text)
                                                         : "";
      if (value.find('\0') != kNone) fail("{} holds a NUL", shown(value));
      if (!is_ascii(value) && !(utf8_ && is_valid_utf8(value))) encoded(value);
      if (fixed) {
        if (!null && without_trailing_spaces(value) == format_.null_text) fail("{} is the \"null\" text", shown(value));
        losses_.blurred += !null && (value.empty() || value.back() == ' ') ? 1 : 0;
        add_fixed(value, format_.widths[i], type.is_number() && !null);
      } else {
        if (i > 0) pending_ += format_.delimiter;
        null ? void(pending_ += value) : add_delimited(value);
      }
    } catch (const Error& error) {
      fail("row {}, column {}: {}", row, columns_[i].name, error.what());
    }
  }
  // A blank line would be passed over, but one trailing delimiter makes it a row.
  if (pending_.find_first_not_of(' ', start) == kNone) {
    if (fixed) fail("row {} is all blank, and would be taken for a blank line; give \"null\" a text", row);
    if (columns_.size() == 1) pending_ += format_.delimiter;
  }
  if (pending_.size() - start > kLongestRecord)
    fail("row {} is longer than the limit of {} MiB", row, kLongestRecord >> 20);
  pending_ += '\n';
}

std::vector<std::string> SpellingLosses::warnings() const {
  std::vector<std::string> list;
  if (blurred > 0) {
    list.push_back(
        fmt::format(R"({} empty or ending in spaces, which a load of this format drops; "format": "csv" keeps them)",
                    counted(blurred, "text")));
  }
  if (guarded > 0) {
    list.push_back(
        fmt::format(R"({} got a ' in front, so as not to run as a formula; "for_spreadsheet": false leaves them)",
                    counted(guarded, "text")));
  }
  return list;
}

}  // namespace etl::data
