#pragma once

#include <memory>

#include "formats/file_source.hpp"
#include "teradata_script/loader_script.hpp"

namespace etl::data {

// A feed, and where its bytes are now.
struct FeedFile {
  Feed feed;
  fs::path path;
  std::string encoding;
};

// A condition, with its fields found.
class RecordTest {
 public:
  RecordTest(const FieldCondition& condition, const Feed& feed);
  bool is_empty() const { return groups_.empty(); }
  bool holds(const std::string_view* record) const;

 private:
  std::vector<std::vector<std::pair<std::size_t, FieldTest>>> groups_;
};

// The records of a feed, with each NULLIF applied.
class FeedReader {
 public:
  FeedReader(const FeedFile& file, const fs::path& scratch_folder);
  FeedReader(const FeedReader&) = delete;
  FeedReader& operator=(const FeedReader&) = delete;
  ~FeedReader();

  bool next(TextRows& records, std::vector<Reject>& rejects);
  Reject locate(std::size_t row);
  std::int64_t bytes_read() const { return source_->bytes_read(); }

 private:
  fs::path with_line_ends(const fs::path& scratch_folder);
  void apply_null_if(TextRows& records) const;

  const FeedFile& file_;
  std::string name_;
  fs::path copy_;
  std::unique_ptr<FileSource> source_;
  std::vector<std::pair<std::size_t, RecordTest>> null_if_;
};

// One operand of a statement, made ready for a feed and a column.
class BoundOperand {
 public:
  // `column` is null if the operand is not a column's whole value.
  BoundOperand(const Operand& operand, const Feed& feed, const Field* column);

  // The value in standard notation, which may lie in `buffer`. Sets `problem` if it does not have the operand's format.
  std::string_view value(const std::string_view* record, ValueBuffer& buffer, std::string& problem) const {
    if (!position_) return constant_ ? std::string_view(*constant_) : std::string_view();
    return as_it_is_ ? record[*position_] : adjusted(record[*position_], buffer, problem);
  }

 private:
  std::string_view adjusted(std::string_view text, ValueBuffer& buffer, std::string& problem) const;

  std::optional<std::size_t> position_;
  std::optional<std::string> constant_;
  bool trimmed_;
  bool has_format_ = false;
  bool compact_dates_ = false;
  bool as_it_is_ = false;
  Type moment_{.kind = Kind::Date, .scale = kMicroDigits};
  Notation notation_;
};

}  // namespace etl::data
