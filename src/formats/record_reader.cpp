#include "formats/record_reader.hpp"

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

RecordReader::RecordReader(const fs::path& path, const FileFormat& format)
    : name_(escape_bytes(path.filename().native())),
      format_(format),
      blocks_(path, format),
      splitter_(format.widths.empty() ? format.delimiter : std::string{kUnitSeparator}, format) {
  if (!format.widths.empty() && blocks_.encoding().newline().size() > 1) {
    fail("{}: fixed widths cannot be cut from {}", name_, blocks_.encoding().name());
  }
  skip_title_rows();
}

void RecordReader::skip_title_rows() {
  for (auto left = static_cast<std::size_t>(format_.skip_rows); left > 0 && blocks_.next();) {
    const std::size_t count = std::min(left, blocks_.line_count());
    blocks_.consume(count, false);
    left -= count;
  }
}

// What lies beyond the last width becomes one more field, which like a trailing delimiter must be empty.
std::string_view RecordReader::cut_fields() {
  cut_.clear();
  for (std::size_t i = 0; i < blocks_.line_count(); ++i) {
    std::string_view line = blocks_.lines(i, 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!trim(line).empty()) {
      for (const std::size_t width : format_.widths) {
        cut_.append(line.substr(0, width)).push_back(kUnitSeparator);
        line.remove_prefix(std::min(width, line.size()));
      }
    }
    cut_.append(line).append(blocks_.encoding().newline());
  }
  return cut_;
}

bool RecordReader::load_block() {
  if (!blocks_.next()) return false;
  clean_ = blocks_.encoding().decode(format_.widths.empty() ? blocks_.bytes() : cut_fields(), text_);
  if (!text_.ends_with('\n')) fail("{} is not text in {}", name_, blocks_.encoding().name());
  const bool marked = blocks_.first_line() == 1 && text_.starts_with(kUtf8Mark);
  splitter_.start(text_, marked ? kUtf8Mark.size() : 0);
  return true;
}

std::optional<RecordReader::Place> RecordReader::split_record(std::vector<std::string_view>& fields) {
  const std::size_t before = fields.size();
  while (!splitter_.at_end()) {
    const auto line = static_cast<std::uint32_t>(splitter_.lines());
    outcome_ = splitter_.next(fields);
    if (outcome_ == Splitter::Outcome::OpenQuote) {
      if (blocks_.is_last()) fail("{} line {}: a quote is never closed", name_, blocks_.first_line() + line);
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

std::vector<std::string> RecordReader::take_names() {
  std::vector<std::string_view> fields;
  while (fields.empty() && load_block()) {
    const auto place = split_record(fields);
    blocks_.consume(splitter_.lines(), false);
    if (!place) continue;
    const auto flaw = find_flaw(fields.data(), fields.size(), fields.size());
    if (flaw && flaw->code != "empty") fail("{} line {}: {}", name_, blocks_.first_line() + place->line, flaw->reason);
  }
  if (fields.size() > 1 && is_null(fields.back())) fields.pop_back();
  if (fields.size() > kMaxColumns) fail("{} has more fields than the limit of {}", name_, kMaxColumns);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const std::string_view field : fields) names.emplace_back(trim(field));
  return names;
}

std::optional<RecordReader::Flaw> RecordReader::find_flaw(const std::string_view* fields, std::size_t count,
                                                          std::size_t width) const {
  for (std::size_t i = 0; !clean_ && i < count; ++i) {
    if (fields[i].find(kBadByte) == std::string_view::npos) continue;
    return Flaw{"encoding", fmt::format("field {} has a NUL or bytes that are not valid {}; is \"encoding\" right?",
                                        i + 1, blocks_.encoding_name())};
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

bool RecordReader::next(std::size_t width, TextRows& rows, std::vector<Reject>& rejects) {
  // Bounds the memory of a block that is all rejects.
  constexpr std::size_t kMostRejects = 4096;
  rows.width = width;
  rows.fields.clear();
  places_.clear();
  if (!load_block()) return false;
  const bool only_width_counts = clean_ && format_.quote == 0 && format_.empty_rows == EmptyRows::Load;
  std::size_t kept = 0;
  while (const auto place = split_record(rows.fields)) {
    const std::size_t count = rows.fields.size() - kept;
    auto flaw = only_width_counts && count == width ? std::nullopt : find_flaw(&rows.fields[kept], count, width);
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
  blocks_.consume(splitter_.lines(), splitter_.at_end());
  return true;
}

Reject RecordReader::describe(Place place) {
  Reject reject{.file = name_, .line = blocks_.first_line() + place.line};
  reject.record = blocks_.lines(place.line, place.lines);
  blocks_.encoding().decode(reject.record, reject.text);
  return reject;
}

}  // namespace etl::data
