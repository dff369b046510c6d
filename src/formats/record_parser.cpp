#include "formats/record_parser.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

// Fixed widths are cut before decoding and joined with this, which is no encoding's trail byte.
constexpr char kUnitSeparator = '\x1F';

std::string other_delimiter_hint(std::string_view line) {
  for (const char candidate : {'|', ',', ';', '\t'}) {
    if (line.find(candidate) == std::string_view::npos) continue;
    return fmt::format("; is the \"delimiter\" {}?", candidate == '\t' ? "\\t" : std::string{candidate});
  }
  return "";
}

}  // namespace

RecordParser::RecordParser(std::string name, const FileFormat& format, const std::string& encoding)
    : name_(std::move(name)),
      format_(format),
      encoding_(encoding),
      splitter_(format.widths.empty() ? format.delimiter : std::string{kUnitSeparator}, format) {
  if (!format.widths.empty() && encoding_.newline().size() > 1) {
    fail("{}: fixed widths cannot be cut from {}", name_, encoding_.name());
  }
}

// What lies beyond the last width becomes one more field, which like a trailing delimiter must be empty.
std::string_view RecordParser::cut_fields() {
  cut_.clear();
  for (std::size_t i = 0; i < lines_.count(); ++i) {
    std::string_view line = lines_.some(i, 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!trim(line).empty()) {
      for (const std::size_t width : format_.widths) {
        cut_.append(line.substr(0, width)).push_back(kUnitSeparator);
        line.remove_prefix(std::min(width, line.size()));
      }
    }
    cut_.append(line).append(encoding_.newline());
  }
  return cut_;
}

void RecordParser::load(std::string_view bytes, std::int64_t first_line) {
  lines_.assign(bytes, encoding_.newline());
  first_line_ = first_line;
  outcome_ = Splitter::Outcome::Record;
  clean_ = encoding_.decode(format_.widths.empty() ? bytes : cut_fields(), text_);
  if (!text_.ends_with('\n')) fail("{} is not text in {}", name_, encoding_.name());
  splitter_.start(text_, first_line == 1 && text_.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

void RecordParser::require_closed_quote() const {
  if (in_quote()) fail("{} line {}: a quote is never closed", name_, first_line_ + splitter_.lines());
}

std::optional<RecordParser::Place> RecordParser::split_record(std::vector<std::string_view>& fields) {
  const std::size_t before = fields.size();
  while (!splitter_.at_end()) {
    const auto line = static_cast<std::uint32_t>(splitter_.lines());
    outcome_ = splitter_.next(fields);
    if (outcome_ == Splitter::Outcome::OpenQuote) {
      fields.resize(before);
      break;
    }
    if (fields.size() > before + 1 || !is_null(fields.back())) {
      return Place{line, static_cast<std::uint32_t>(splitter_.lines() - line)};
    }
    fields.pop_back();
  }
  return std::nullopt;
}

std::vector<std::string> RecordParser::take_names() {
  std::vector<std::string_view> fields;
  if (const auto place = split_record(fields)) {
    const auto flaw = find_flaw(fields.data(), fields.size(), fields.size());
    if (flaw && flaw->code != "empty") fail("{} line {}: {}", name_, first_line_ + place->line, flaw->reason);
  }
  if (fields.size() > 1 && is_null(fields.back())) fields.pop_back();
  if (fields.size() > kMaxColumns) fail("{} has more fields than the limit of {}", name_, kMaxColumns);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const std::string_view field : fields) names.emplace_back(trim(field));
  return names;
}

std::optional<RecordParser::Flaw> RecordParser::find_flaw(const std::string_view* fields, std::size_t count,
                                                          std::size_t width) const {
  for (std::size_t i = 0; !clean_ && i < count; ++i) {
    if (fields[i].find(kBadByte) == std::string_view::npos) continue;
    return Flaw{"encoding", fmt::format("field {} has a NUL or bytes that are not valid {}; is \"encoding\" right?",
                                        i + 1, encoding_.name())};
  }
  if (outcome_ == Splitter::Outcome::TextAfterQuote) {
    return Flaw{"quote", "text follows a closing quote; a quote inside a field is written twice"};
  }
  if (format_.empty_rows != EmptyRows::Load && std::all_of(fields, fields + count, is_null)) {
    return Flaw{"empty", R"(every field is empty; "empty_rows" says whether to "skip" or "load" such a row)"};
  }
  if (count == width || (count == width + 1 && is_null(fields[width]))) return std::nullopt;
  if (!format_.widths.empty()) {
    return Flaw{"fields", fmt::format("the line is longer than the {} bytes of its \"widths\"",
                                      std::reduce(format_.widths.begin(), format_.widths.end()))};
  }
  return Flaw{"fields", fmt::format("has {}, not {}{}", counted(static_cast<std::int64_t>(count), "field"), width,
                                    count == 1 ? other_delimiter_hint(fields[0]) : "")};
}

void RecordParser::parse(std::size_t width, TextRows& rows, std::vector<Reject>& rejects) {
  // Bounds the memory of a block that is all rejects.
  constexpr std::size_t kMostRejects = 4096;
  rows.width = width;
  rows.fields.clear();
  places_.clear();
  const bool only_width_counts = clean_ && format_.quote == 0 && format_.empty_rows == EmptyRows::Load;
  std::size_t kept = 0;
  while (const auto place = split_record(rows.fields)) {
    const std::size_t count = rows.fields.size() - kept;
    auto flaw = only_width_counts && count == width ? std::nullopt : find_flaw(rows.fields.data() + kept, count, width);
    if (!flaw) {
      kept += width;
      places_.push_back(*place);
      ++records_;
    } else if (flaw->code != "empty" || format_.empty_rows != EmptyRows::Skip) {
      Reject& reject = rejects.emplace_back(describe(*place));
      reject.code = std::move(flaw->code);
      reject.reason = std::move(flaw->reason);
      ++records_;
    }
    rows.fields.resize(kept);
    if (rejects.size() >= kMostRejects) break;
  }
}

Reject RecordParser::describe(Place place) {
  Reject reject{.file = name_, .line = first_line_ + place.line};
  reject.record = lines_.some(place.line, place.lines);
  encoding_.decode(reject.record, reject.text);
  return reject;
}

}  // namespace etl::data
