#include "formats/file_format.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "formats/limits.hpp"
#include "rows/moments.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kLongestDelimiter = 16;

char read_character(const ObjectReader& options, std::string_view key, std::string_view fallback,
                    std::string_view allowed) {
  const std::string text = options.text(key, fallback);
  if (text.size() > 1 || text.find_first_not_of(allowed) != std::string::npos) {
    options.reject(key, fmt::format("must be one of the characters [{}], not {}", allowed, shown(text)));
  }
  return text.empty() ? '\0' : text[0];
}

std::string read_pattern(const ObjectReader& options, std::string_view key, Kind kind) {
  std::string pattern = options.text(key);
  if (options.has(key) && !pattern_fits(pattern, kind)) {
    options.reject(key,
                   fmt::format("must have the parts of {}, in any order and with any separators", iso_pattern(kind)));
  }
  return pattern;
}

Notation read_notation(const ObjectReader& options) {
  Notation notation{.decimal_mark = read_character(options, "decimal_mark", ".", ".,"),
                    .thousands = read_character(options, "thousands", "", ".,' "),
                    .date_format = read_pattern(options, "date_format", Kind::Date),
                    .time_format = read_pattern(options, "time_format", Kind::Time),
                    .timestamp_format = read_pattern(options, "timestamp_format", Kind::Timestamp)};
  if (notation.decimal_mark == 0) options.reject("decimal_mark", "cannot be empty");
  if (notation.thousands == notation.decimal_mark) options.reject("thousands", "must differ from \"decimal_mark\"");
  if (notation.timestamp_format.empty() && !(notation.date_format.empty() && notation.time_format.empty())) {
    notation.timestamp_format = options.text("date_format", iso_pattern(Kind::Date)) + " " +
                                options.text("time_format", iso_pattern(Kind::Time));
  }
  return notation;
}

std::vector<std::size_t> read_widths(const ObjectReader& options) {
  std::vector<std::size_t> widths;
  for (const Json* width : options.items("widths")) {
    if (!width->is_number_integer() || *width < 1 || *width > kLongestRecord) {
      options.reject("widths", "must be a list of the fields' sizes in bytes");
    }
    widths.push_back(width->get<std::size_t>());
  }
  if (widths.empty() || widths.size() > kMaxFields) {
    options.reject("widths", fmt::format("must list the sizes of 1 to {} fields for the format \"fixed\"", kMaxFields));
  }
  return widths;
}

// Shift_JIS reads the byte of a backslash as a yen sign, so that no field would ever match.
std::string read_null_text(const ObjectReader& options, const std::string& encoding_name) {
  std::string text = options.required_text("null");
  Encoding encoding(encoding_name);
  const auto bytes = encoding.encode(text);
  if (std::string back; bytes && encoding.decode(*bytes, back) && back != text) {
    options.reject("null", fmt::format("would be read as {} in {}; write that, or name another encoding, such as cp932",
                                       shown(back), encoding_name));
  }
  return text;
}

}  // namespace

std::vector<std::string_view> format_keys() {
  return {"format", "encoding",     "delimiter",   "quote",       "widths",          "header",
          "null",   "decimal_mark", "date_format", "time_format", "timestamp_format"};
}

std::vector<std::string_view> reading_keys() { return {"skip_rows", "thousands", "empty_rows"}; }

FileFormat read_file_format(const ObjectReader& options, const std::string& default_encoding) {
  const std::size_t kind = options.choice("format", {"delimited", "csv", "fixed"});
  const bool csv = kind == 1;
  const bool fixed = kind == 2;
  FileFormat format;
  format.encoding = options.text("encoding", default_encoding);
  if (!is_known_encoding(format.encoding)) {
    options.reject("encoding", fmt::format("cannot be {}; `iconv -l` lists the known names", shown(format.encoding)));
  }
  format.delimiter = options.text("delimiter", csv ? "," : "|");
  if (format.delimiter == "\\t" || format.delimiter == "tab") format.delimiter = "\t";
  format.quote = read_character(options, "quote", csv ? "\"" : "", "\"'`");
  if (format.delimiter.empty() || format.delimiter.size() > kLongestDelimiter ||
      format.delimiter.find_first_of(std::string{'\r', '\n', '\0', format.quote}) != std::string::npos) {
    options.reject("delimiter", fmt::format("must be 1 to {} bytes, with no line break or quote", kLongestDelimiter));
  }
  if (fixed) format.widths = read_widths(options);
  for (const std::string_view key : {"delimiter", "quote", "widths"}) {
    if (options.has(key) && fixed != (key == "widths")) {
      options.reject(key, fixed ? "has no meaning for fixed widths" : R"(needs "format": "fixed")");
    }
  }
  format.header = options.flag("header");
  format.skip_rows = options.integer("skip_rows", 0, 0, 1'000'000);
  if (options.has("null")) format.null_text = read_null_text(options, format.encoding);
  format.may_lack_quote = !csv && !options.has("quote");
  format.empty_rows = csv ? std::optional(EmptyRows::Reject) : std::nullopt;
  if (options.has("empty_rows")) {
    format.empty_rows = static_cast<EmptyRows>(options.choice("empty_rows", {"load", "skip", "reject"}));
  }
  format.notation = read_notation(options);
  return format;
}

void prepare_for_spreadsheet(FileFormat& format, const ObjectReader& options, std::string_view file_name,
                             bool may_be_opened) {
  const std::string name = to_lower(file_name);
  const bool opens_in_one = name.ends_with(".csv") || name.ends_with(".tsv");
  format.marks_utf8 = options.flag("for_spreadsheet", may_be_opened && format.quote != 0);
  format.guards_formulas = options.flag("for_spreadsheet", may_be_opened && (format.quote != 0 || opens_in_one));
}

}  // namespace etl::data
