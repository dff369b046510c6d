#include "teradata/feed_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "formats/compression.hpp"
#include "formats/limits.hpp"
#include "rows/moments.hpp"

namespace etl::data {

RecordTest::RecordTest(const FieldCondition& condition, const Feed& feed) {
  for (const auto& tests : condition) {
    auto& group = groups_.emplace_back();
    for (const FieldTest& test : tests) group.emplace_back(feed.position(test.field), test);
  }
}

bool RecordTest::holds(const std::string_view* record) const {
  return std::ranges::any_of(groups_, [&](const auto& group) {
    return std::ranges::all_of(
        group, [&](const auto& test) { return (record[test.first] == test.second.value) == test.second.equal; });
  });
}

FeedReader::FeedReader(const FeedFile& file, const fs::path& scratch_folder)
    : file_(file), name_(fs::path(file.feed.path).filename()) {
  const Feed& feed = file.feed;
  if (fs::is_fifo(file.path)) fail("{} is a pipe, but a load may have to read its file twice", feed.path);
  FileFormat format{.encoding = file.encoding, .quote = feed.quote, .skip_rows = feed.skip_records};
  for (std::size_t i = 0; i < feed.fields.size(); ++i) {
    if (feed.delimiter.empty()) format.widths.push_back(feed.fields[i].width);
    if (!feed.fields[i].null_if.empty()) null_if_.emplace_back(i, RecordTest(feed.fields[i].null_if, feed));
  }
  if (!feed.delimiter.empty()) format.delimiter = feed.delimiter;
  const fs::path path = feed.delimiter.empty() ? with_line_ends(scratch_folder) : file.path;
  source_ = std::make_unique<FileSource>(std::vector{InputFile{path}}, format);
  source_->start(feed.fields.size());
}

FeedReader::~FeedReader() {
  if (!copy_.empty()) ::unlink(copy_.c_str());
}

// UNFORMATTED records need no line end between them, but the reader does.
fs::path FeedReader::with_line_ends(const fs::path& scratch_folder) {
  constexpr std::size_t kBlockBytes = std::size_t{1} << 20;
  const auto& fields = file_.feed.fields;
  const std::size_t size = std::transform_reduce(fields.begin(), fields.end(), std::size_t{0}, std::plus(),
                                                 [](const LayoutField& field) { return field.width; });
  if (size > kLongestRecord) fail("the record is longer than the limit of {} MiB", kLongestRecord >> 20);
  std::string block(std::max(size, kBlockBytes / size * size), '\0');
  ByteReader input(file_.path);
  std::size_t got = input.read(block.data(), block.size());
  if (got <= size || std::string_view(block.data(), got).find('\n') != std::string_view::npos) return file_.path;

  const fs::path copy = scratch_folder / fmt::format("records-{}.dat", ::getpid());
  ByteWriter output(copy, Compression::None);
  for (std::string lines; got > 0; got = input.read(block.data(), block.size()), lines.clear()) {
    const std::string_view bytes(block.data(), got);
    if (!trim(bytes.substr(got - got % size)).empty()) {
      fs::remove(copy);
      fail("{} ends in the middle of a record of {} bytes", name_, size);
    }
    for (std::size_t at = 0; at + size <= got; at += size) lines.append(bytes.substr(at, size)).push_back('\n');
    output.write(lines);
  }
  output.finish();
  return copy_ = copy;
}

bool FeedReader::next(TextRows& records, std::vector<Reject>& rejects) {
  const std::size_t before = rejects.size();
  if (!source_->next(records, rejects)) return false;
  for (std::size_t i = before; i < rejects.size(); ++i) {
    Reject& reject = rejects[i];
    reject.file = name_;
    if (!file_.feed.goes_on && (reject.code == "fields" || reject.code == "quote"))
      fail("{} line {}: {}", name_, reject.line, reject.reason);
  }
  if (file_.feed.delimiter.empty()) {
    // A CHAR field of blanks is a value.
    std::ranges::replace_if(records.fields, is_null, std::string_view(""));
  }
  if (!null_if_.empty()) apply_null_if(records);
  return true;
}

void FeedReader::apply_null_if(TextRows& records) const {
  std::vector<std::size_t> nulled;
  for (std::size_t row = 0; row < records.size(); ++row, nulled.clear()) {
    std::string_view* record = &records.fields[row * records.width];
    for (const auto& [position, test] : null_if_) {
      if (test.holds(record)) nulled.push_back(position);
    }
    for (const std::size_t position : nulled) record[position] = {};
  }
}

Reject FeedReader::locate(std::size_t row) {
  Reject reject = source_->locate(row);
  reject.file = name_;
  return reject;
}

BoundOperand::BoundOperand(const Operand& operand, const Feed& feed, const Field* column)
    : constant_(operand.constant), trimmed_(operand.trimmed), has_format_(!operand.pattern.empty()) {
  if (!operand.field.empty()) position_ = feed.position(operand.field);
  // On Teradata the column's own FORMAT allows these, and other databases have none.
  compact_dates_ = !has_format_ && column != nullptr && column->type.kind == Kind::Date;
  const std::string pattern = compact_dates_ ? "YYYYMMDD" : operand.pattern;
  notation_ = {.date_format = pattern, .time_format = pattern, .timestamp_format = pattern};
  for (const Kind kind : {Kind::Time, Kind::Timestamp}) {
    if (has_format_ && pattern_fits(pattern, kind)) moment_.kind = kind;
  }
  as_it_is_ = !trimmed_ && !has_format_ && !compact_dates_;
}

std::string_view BoundOperand::adjusted(std::string_view text, ValueBuffer& buffer, std::string& problem) const {
  constexpr std::size_t kCompactDate = 8;
  if (trimmed_ && !is_null(text)) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const bool is_compact = compact_dates_ && text.size() == kCompactDate && all_digits(text);
  if (!has_format_ && !is_compact) return text;
  if (text.empty()) return {};
  std::int64_t number = 0;
  const Problem found = number_parser(moment_.kind)(text, moment_, notation_, number);
  if (found == Problem::None) return format_number(moment_, number, buffer);
  problem = explain(found, text, moment_, notation_);
  return text;
}

}  // namespace etl::data
