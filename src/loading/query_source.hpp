#pragma once

#include <optional>

#include "rows/row_spool.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

// The rows of a query. It runs when they are first asked for.
class QuerySource final : public RowSource {
 public:
  // With a folder, the rows are first set aside there. That frees the connection, or the SQLite file, for writing,
  // and shows the query the target as it was before the load.
  QuerySource(Connection& connection, std::string sql, fs::path spool_folder);

  std::vector<std::string> names() override;
  void start(std::size_t width) override;
  bool next(TextRows& rows, std::vector<Reject>& rejects) override;
  std::string origin() const override { return {}; }
  Reject locate(std::size_t row) override;
  std::optional<std::int64_t> total_bytes() const override;
  std::int64_t bytes_read() const override { return spool_ ? spool_->position() : 0; }

 private:
  void open();

  Connection& connection_;
  std::string sql_;
  fs::path spool_folder_;
  std::vector<std::string> names_;
  std::unique_ptr<Cursor> cursor_;
  std::optional<RowSpool> spool_;
  std::int64_t spooled_bytes_ = 0;
  const TextRows* rows_ = nullptr;
  std::int64_t before_ = 0;  // rows before those in hand
  std::int64_t given_ = 0;
};

}  // namespace etl::data
