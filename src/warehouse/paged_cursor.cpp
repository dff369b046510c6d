// MariaDB's ODBC driver holds a whole result in memory. So on the generic path the server keeps it, in a temporary
// table, which neither commits nor shows to others, and hands it over a page at a time.

#include "warehouse/cancellation.hpp"
#include "warehouse/odbc_connection.hpp"

namespace etl::data {
namespace {

class PagedCursor final : public Cursor {
 public:
  explicit PagedCursor(Connection& connection) : connection_(connection) {
    open_page();
    columns_.assign(page_->columns().begin() + 1, page_->columns().end());
  }
  ~PagedCursor() override {
    page_.reset();
    try {
      const Uninterrupted cleaning;
      connection_.execute("DROP TEMPORARY TABLE etl_result");
    } catch (const Error& error) {
      if (connection_.on_notice) connection_.on_notice(error.what());
    }
  }

 private:
  void open_page() {
    page_.reset();
    page_ = connection_.open(
        fmt::format("SELECT * FROM etl_result WHERE etl_place > {} ORDER BY etl_place LIMIT {}", place_, limit_));
  }

  bool turn_page() {
    constexpr std::size_t kPageBytes = std::size_t{2} << 20;
    if (page_rows_ < limit_) return false;
    limit_ = std::clamp<std::size_t>(kPageBytes * page_rows_ / page_bytes_, 1, 4 * limit_);
    page_rows_ = page_bytes_ = 0;
    open_page();
    return true;
  }

  bool fetch(TextRowsBuilder& row) override {
    while (position_ == rows_.size()) {
      position_ = 0;
      if (!page_->next(rows_) && !turn_page()) return false;
    }
    place_ = rows_.at(position_, 0);
    for (std::size_t i = 1; i < rows_.width; ++i) {
      row.add(rows_.at(position_, i));
      page_bytes_ += rows_.at(position_, i).size() + sizeof(void*);
    }
    ++position_;
    ++page_rows_;
    return true;
  }

  // Each page's own cursor sees to it.
  void interrupt() override {}

  Connection& connection_;
  std::unique_ptr<Cursor> page_;
  TextRows rows_;
  std::string place_ = "0";  // of the last row given
  std::size_t position_ = 0;
  std::size_t limit_ = 16;
  std::size_t page_rows_ = 0;
  std::size_t page_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Cursor> open_paged_cursor(Connection& connection, const std::string& sql) {
  try {
    connection.execute(
        "CREATE OR REPLACE TEMPORARY TABLE etl_result (etl_place BIGINT AUTO_INCREMENT PRIMARY KEY) "
        "ENGINE = Aria ROW_FORMAT = PAGE TRANSACTIONAL = 0 AS " +
        sql);
  } catch (const Error& error) {
    // An account that may only read, two columns of one name, or a warning that strict mode makes an error here.
    // If the query itself is at fault, it now fails in its own words.
    const std::string_view reason = error.what();
    const auto says = [&](std::string_view part) { return reason.find(part) != std::string_view::npos; };
    const bool of_the_table = dynamic_cast<const UnknownNameError*>(&error) != nullptr ||
                              dynamic_cast<const RefusedError*>(&error) != nullptr;
    if (!of_the_table && !says("No database selected") && !says("read-only") && !says("READ ONLY")) throw;
    auto cursor = connection.open(sql);
    if (connection.on_notice) connection.on_notice(fmt::format("the whole result is held in memory: {}", reason));
    return cursor;
  }
  return std::make_unique<PagedCursor>(connection);
}

}  // namespace etl::data
