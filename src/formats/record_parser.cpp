#include "formats/record_parser.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/limits.hpp"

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

// They write a row that was only formatted as a line of delimiters, and put quotes around some texts.
bool spreadsheets_use(std::string_view delimiter) { return delimiter == "," || delimiter == ";" || delimiter == "\t"; }

bool is_enclosed(std::string_view field) { return field.size() > 1 && field.front() == '"' && field.back() == '"'; }

}  // namespace

RecordParser::RecordParser(const LineBlocks& file, const FileFormat& format)
    : name_(file.name()),
      format_(format),
      empty_rows_(format.empty_rows.value_or(spreadsheets_use(file.delimiter()) ? EmptyRows::Reject : EmptyRows::Load)),
      doubts_quotes_(format.may_lack_quote && spreadsheets_use(file.delimiter())),
      encoding_(file.encoding_name()),
      splitter_(format.widths.empty() ? file.delimiter() : std::string{kUnitSeparator}, format) {
  if (!format.widths.empty() && encoding_.newline().size() > 1) {
    fail("{}: fixed widths cannot be cut from {}", name_, encoding_.name());
  }
}

// One name alone could well be a value.
void RecordParser::refuse_heading(std::vector<std::string> names) {
  const auto is_named = [](const std::string& name) { return !name.empty(); };
  if (std::ranges::count_if(names, is_named) < 2) return;
  heading_ = std::move(names);
  for (std::string& name : heading_) name = to_lower(name);
  first_named_ = std::ranges::find_if(heading_, is_named) - heading_.begin();
}

// A quick look at one byte, since every record is asked.
inline bool RecordParser::may_be_heading(const std::string_view* fields) const {
  const std::string_view field = fields[first_named_];
  if (heading_.empty() || field.empty()) return false;
  const std::string& name = heading_[first_named_];
  return field[0] == ' ' || (((field[0] ^ name[0]) & ~0x20) == 0 && field.size() == name.size());
}

bool RecordParser::is_heading(const std::string_view* fields, std::size_t count) const {
  return count >= heading_.size() && may_be_heading(fields) &&
         std::equal(heading_.begin(), heading_.end(), fields, [](const std::string& name, std::string_view field) {
           return name.empty() || (name.size() == trim(field).size() && name == to_lower(trim(field)));
         });
}

bool RecordParser::has_lone_return(const std::string_view* fields, std::size_t count) const {
  return std::any_of(fields, fields + count, [&](std::string_view field) {
    if (field.find('\r') == std::string_view::npos) return false;
    return format_.quote == 0 || field.data() == text_.data() || *(field.data() - 1) != format_.quote;
  });
}

// What lies beyond the last width becomes one more field, which like a trailing delimiter must be empty.
std::string_view RecordParser::cut_fields() {
  cut_.clear();
  for (std::size_t i = 0; i < lines_.count(); ++i) {
    std::string_view line = lines_.some(i, 1);
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with('\r')) line.remove_prefix(1);
    if (line.starts_with(kUtf8Mark) && is_utf8_name(encoding_.name())) line = without_bom(line);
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
  has_doubtful_quote_ = doubts_quotes_ && text_.find('"') != std::string::npos;
  splitter_.start(text_);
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
    if (has_lone_return(fields.data(), fields.size()))
      fail("{} line {}: {}", name_, first_line_ + place->line, kLoneReturn);
    const auto flaw = find_flaw(fields.data(), fields.size(), fields.size());
    if (flaw && flaw->code != "empty") fail("{} line {}: {}", name_, first_line_ + place->line, flaw->reason);
  }
  if (fields.size() > 1 && is_null(fields.back())) fields.pop_back();
  if (fields.size() > kMaxFields) fail("{} has more fields than the limit of {}", name_, kMaxFields);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const std::string_view field : fields) names.emplace_back(trim(field));
  refuse_heading(names);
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
  for (std::size_t i = 0; has_doubtful_quote_ && i < count; ++i) {
    if (!is_enclosed(fields[i])) continue;
    return Flaw{
        "quote",
        fmt::format(R"(field {} is in quotes; say "format": "csv" to take them off, or "quote": "" to keep them)",
                    i + 1)};
  }
  if (empty_rows_ != EmptyRows::Load && std::all_of(fields, fields + count, is_null)) {
    return Flaw{"empty", R"(every field is empty; "empty_rows" says whether to "skip" or "load" such a row)"};
  }
  // With just the fields of one record, the line could be two only if they are very few.
  const bool trailing = count == width + 1 && is_null(fields[width]);
  const bool one_record = trailing ? width > 2 || !format_.widths.empty() : count == width && width > 1;
  if (!one_record && has_lone_return(fields, count)) return Flaw{"fields", std::string(kLoneReturn)};
  if (is_heading(fields, count)) {
    return Flaw{"header", format_.header ? "it repeats the header, as where files were joined; send them one by one"
                                         : R"(it has the columns' names, not values; is "header": true missing?)"};
  }
  if (count == width || trailing) return std::nullopt;
  if (count > kMaxFields + 1) return Flaw{"fields", fmt::format("has more fields than the limit of {}", kMaxFields)};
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
  const bool plain = clean_ && !has_doubtful_quote_ && format_.quote == 0 && width > 1 && first_named_ < width;
  const bool loads_empty = empty_rows_ == EmptyRows::Load;
  std::size_t kept = 0;
  while (const auto place = split_record(rows.fields)) {
    const std::size_t count = rows.fields.size() - kept;
    const std::string_view* fields = rows.fields.data() + kept;
    const bool sound = plain && count == width && (loads_empty || !is_null(fields[0])) && !may_be_heading(fields);
    auto flaw = sound ? std::nullopt : find_flaw(fields, count, width);
    if (!flaw) {
      kept += width;
      places_.push_back(*place);
      ++records_;
    } else if (flaw->code != "empty" || empty_rows_ != EmptyRows::Skip) {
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
