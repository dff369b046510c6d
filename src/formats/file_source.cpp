#include "formats/file_source.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/record_reader.hpp"
#include "rows/converter.hpp"

namespace etl::data {

FileSource::FileSource(std::vector<InputFile> files, FileFormat format)
    : files_(std::move(files)), format_(std::move(format)) {}

FileSource::~FileSource() = default;

std::vector<std::string> FileSource::names() {
  while (format_.header && names_.empty() && opened_ < files_.size()) {
    if (reader_) close_current();
    reader_ = std::make_unique<RecordReader>(files_[opened_++].path, format_);
    names_ = reader_->take_names();
    untouched_ = true;
  }
  return names_;
}

void FileSource::know_columns(const std::vector<ColumnRule>& rules) {
  for (const ColumnRule& rule : rules) {
    if (rule.from != ColumnRule::From::Field) continue;
    columns_.resize(std::max(columns_.size(), rule.source + 1));
    columns_[rule.source] = rule.field.name;
  }
}

void FileSource::start(std::size_t width) {
  if (!format_.widths.empty() && format_.widths.size() != width) {
    fail("\"widths\" lists {} fields, but {} are to be read", format_.widths.size(), width);
  }
  width_ = width;
  if (std::exchange(untouched_, false)) return;
  for (std::size_t i = 0; i < opened_; ++i) {
    if (!fs::is_regular_file(files_[i].path)) fail("{} cannot be read a second time", files_[i].path.native());
  }
  reader_.reset();
  opened_ = 0;
  finished_bytes_ = 0;
}

void FileSource::match_header(const std::vector<std::string>& header) {
  order_.clear();
  if (names_.size() != width_ || header.empty() || header == names_) return;
  for (const std::string& name : names_) {
    order_.push_back(std::ranges::find(header, to_lower(name), to_lower) - header.begin());
  }
  if (header.size() != names_.size() || std::ranges::count(order_, header.size()) > 0) {
    fail("{} has the header {}, unlike the first file's {}", reader_->name(), shown(join(header, ",")),
         shown(join(names_, ",")));
  }
}

void FileSource::open_next() {
  reader_ = std::make_unique<RecordReader>(files_[opened_++].path, format_);
  format_.header ? match_header(reader_->take_names()) : reader_->refuse_heading(columns_);
}

void FileSource::close_current() {
  const InputFile& file = files_[opened_ - 1];
  if (file.records >= 0 && file.records != reader_->records()) {
    fail("{} has {}{}, but its control file states {}", reader_->name(), counted(reader_->records(), "record"),
         format_.header ? " below its header" : "", file.records);
  }
  finished_bytes_ += reader_->position();
  reader_.reset();
}

void FileSource::reorder(TextRows& rows) const {
  std::vector<std::string_view> given(width_);
  for (auto row = rows.fields.begin(); row != rows.fields.end(); row += static_cast<std::ptrdiff_t>(width_)) {
    std::copy_n(row, width_, given.begin());
    std::ranges::transform(order_, row, [&](std::size_t position) { return given[position]; });
  }
}

bool FileSource::next(TextRows& rows, std::vector<Reject>& rejects) {
  while (reader_ || opened_ < files_.size()) {
    if (!reader_) open_next();
    if (reader_->next(width_, rows, rejects)) {
      if (!order_.empty()) reorder(rows);
      return true;
    }
    close_current();
  }
  return false;
}

std::string FileSource::origin() const { return reader_->name(); }
Reject FileSource::locate(std::size_t row) { return reader_->locate(row); }

std::optional<std::int64_t> FileSource::total_bytes() const {
  std::int64_t total = 0;
  for (const InputFile& file : files_) total += file.bytes;
  return total;
}

std::int64_t FileSource::bytes_read() const { return finished_bytes_ + (reader_ ? reader_->position() : 0); }

}  // namespace etl::data
