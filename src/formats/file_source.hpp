#pragma once

#include <memory>
#include <vector>

#include "formats/file_format.hpp"
#include "rows/text_rows.hpp"
#include "step/protocol.hpp"

namespace etl::data {

class RecordReader;
struct ColumnRule;

// The rows of several files of one format, one file after another. Checks each stated record count.
class FileSource final : public RowSource {
 public:
  FileSource(std::vector<InputFile> files, FileFormat format);
  ~FileSource() override;

  // The first header. Once this is called, later files may have the same fields in another order.
  std::vector<std::string> names() override;
  // Before `start`. Lets a header that was not declared be told from data.
  void know_columns(const std::vector<ColumnRule>& rules);
  void start(std::size_t width) override;
  bool next(TextRows& rows, std::vector<Reject>& rejects) override;
  std::string origin() const override;
  Reject locate(std::size_t row) override;
  std::optional<std::int64_t> total_bytes() const override;
  std::int64_t bytes_read() const override;

 private:
  void open_next();
  void close_current();
  void match_header(const std::vector<std::string>& header);
  void reorder(TextRows& rows) const;

  std::vector<InputFile> files_;
  FileFormat format_;
  std::vector<std::string> names_;
  std::vector<std::string> columns_;  // that the fields go to
  std::size_t width_ = 0;
  std::size_t opened_ = 0;
  std::int64_t finished_bytes_ = 0;
  std::unique_ptr<RecordReader> reader_;
  bool untouched_ = false;          // only the header of the open file has been read
  std::vector<std::size_t> order_;  // where this file has each field; empty if as in the first
};

}  // namespace etl::data
