#pragma once

#include <deque>

#include "teradata/feed_reader.hpp"
#include "teradata/seen_rows.hpp"
#include "warehouse/table.hpp"

namespace etl::data {

// The column that an operand is assigned to or compared with. Throws if the table has none such.
const Field& column_of(const Operand& operand, const Table& table);

// The rows that INSERT statements make of the records of their feeds, for a load.
class InsertSource final : public RowSource {
 public:
  struct Part {
    FeedFile file;
    Dml insert;  // a plain one; all parts must fill the same columns
  };

  // With `seen`, a row that has come before is left out.
  InsertSource(const std::vector<Part>& parts, const Table& table, fs::path scratch_folder, SeenRows* seen);

  std::vector<std::string> names() override { return field_names(columns_); }
  void start(std::size_t width) override;
  bool next(TextRows& rows, std::vector<Reject>& rejects) override;
  std::string origin() const override { return {}; }
  Reject locate(std::size_t row) override { return reader_->locate(kept_[row]); }

  std::int64_t duplicates() const { return duplicates_; }

 private:
  std::vector<BoundOperand> bind(const Part& part, const Table& table);
  void make_rows(TextRows& rows, std::vector<Reject>& rejects);
  std::optional<SeenRows::Hash> hash_of(const std::string_view* row);
  void drop_repeats(TextRows& rows);

  const std::vector<Part>& parts_;
  fs::path scratch_folder_;
  SeenRows* seen_;
  Schema columns_;
  std::vector<NumberParser> parsers_;
  std::vector<std::vector<BoundOperand>> operands_;  // by part, then column

  std::size_t opened_ = 0;
  std::unique_ptr<FeedReader> reader_;
  TextRows records_;
  std::vector<std::size_t> kept_;  // the record of each row
  std::deque<ValueBuffer> buffers_;
  std::string identity_;
  std::string scratch_;
  const Notation standard_;
  std::int64_t duplicates_ = 0;
};

}  // namespace etl::data
