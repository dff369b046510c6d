#include "loading/query_source.hpp"

namespace etl::data {

QuerySource::QuerySource(Connection& connection, std::string sql, fs::path spool_folder)
    : connection_(connection), sql_(std::move(sql)), spool_folder_(std::move(spool_folder)) {}

void QuerySource::open() {
  cursor_.reset();
  cursor_ = connection_.stream(sql_);
  names_ = field_names(cursor_->columns());
  if (names_.empty()) fail("the statement to copy from is not a query");
  if (spool_folder_.empty()) return;
  spool_.emplace(spool_folder_);
  for (TextRows rows; cursor_->next(rows);) spool_->add(rows);
  spooled_bytes_ = spool_->position();
  cursor_.reset();
}

std::vector<std::string> QuerySource::names() {
  if (names_.empty()) open();
  return names_;
}

void QuerySource::start(std::size_t width) {
  if (names_.empty() || (given_ > 0 && !spool_)) open();
  if (width != names_.size()) fail("the query gives {} columns, but \"columns\" lists {}", names_.size(), width);
  if (spool_) spool_->rewind();
  given_ = 0;
}

bool QuerySource::next(TextRows& rows, std::vector<Reject>& /*rejects*/) {
  if (!(spool_ ? spool_->next(rows) : cursor_->next(rows))) return false;
  rows_ = &rows;
  before_ = std::exchange(given_, given_ + static_cast<std::int64_t>(rows.size()));
  return true;
}

Reject QuerySource::locate(std::size_t row) {
  Reject reject{.line = before_ + static_cast<std::int64_t>(row) + 1};
  for (std::size_t i = 0; i < rows_->width; ++i) reject.record.append(i == 0 ? "" : "|").append(rows_->at(row, i));
  reject.text = reject.record;
  return reject;
}

std::optional<std::int64_t> QuerySource::total_bytes() const {
  return spool_ ? std::optional(spooled_bytes_) : std::nullopt;
}

}  // namespace etl::data
