#include <mysql.h>

#include "mariadb/entry.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/odbc_handle.hpp"

// Exported for the library's tracing plugins, but in none of its headers.
extern "C" int ma_pvio_register_callback(my_bool add, void (*hear)(int, MYSQL*, const unsigned char*, std::size_t));

namespace etl::data {
namespace {

thread_local MYSQL* last_heard = nullptr;

void note_session(int /*direction*/, MYSQL* session, const unsigned char* /*bytes*/, std::size_t /*size*/) {
  last_heard = session;
}

// By the binary protocol, as the textual one gives a FLOAT six digits.
class MariadbCursor final : public Cursor {
 public:
  MariadbCursor(MYSQL* session, const MariadbQuery& query, Schema columns)
      : statement_(mysql_stmt_init(session), mysql_stmt_close), session_(session), kill_(query.kill) {
    if (!statement_) throw std::bad_alloc();
    const Interruptible scope([this] { interrupt(); });
    check(mariadb_stmt_execute_direct(statement_.get(), query.sql.data(), query.sql.size()));
    if (mysql_stmt_field_count(statement_.get()) != columns.size()) fail("the query's columns changed as it began");
    columns_ = std::move(columns);
    slots_.resize(columns_.size());
    binds_.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) bind(i);
    unread_ = true;
  }
  // Closing reads all that is left.
  ~MariadbCursor() override {
    if (unread_) interrupt();
  }

 private:
  struct Slot {
    // With less room, the library would round a double to fit.
    std::string bytes = std::string(512, '\0');
    unsigned long size = 0;
    my_bool null = 0;
  };

  void check(int code) const {
    if (code != 0) throw_sql_error(mysql_stmt_sqlstate(statement_.get()), one_line(mysql_stmt_error(statement_.get())));
  }

  void bind(std::size_t column) {
    Slot& slot = slots_[column];
    binds_[column] = {.length = &slot.size,
                      .is_null = &slot.null,
                      .buffer = slot.bytes.data(),
                      .buffer_length = slot.bytes.size(),
                      .buffer_type = is_single(columns_[column].type) ? MYSQL_TYPE_FLOAT : MYSQL_TYPE_STRING};
    binds_changed_ = true;
  }

  // Of the row in hand.
  void fetch_long_value(unsigned column) {
    slots_[column].bytes.resize(slots_[column].size + 1);
    bind(column);
    check(mysql_stmt_fetch_column(statement_.get(), &binds_[column], column, 0));
  }

  bool fetch(TextRowsBuilder& row) override {
    if (std::exchange(binds_changed_, false)) check(mysql_stmt_bind_result(statement_.get(), binds_.data()));
    const int code = mysql_stmt_fetch(statement_.get());
    unread_ = code == 0 || code == MYSQL_DATA_TRUNCATED;
    if (code == MYSQL_NO_DATA) return false;
    // An error in place of a row is left with the session.
    if (!unread_) throw_sql_error(mysql_sqlstate(session_), one_line(mysql_error(session_)));
    for (unsigned i = 0; i < slots_.size(); ++i) {
      const Slot& slot = slots_[i];
      const Type& type = columns_[i].type;
      if (slot.null != 0) {
        row.add({});
      } else if (is_single(type)) {
        float single = 0;
        std::memcpy(&single, slot.bytes.data(), sizeof single);
        add_single(row, single);
      } else {
        if (slot.size > slot.bytes.size()) fetch_long_value(i);
        add_driver_value(row, type, {slot.bytes.data(), slot.size});
      }
    }
    return true;
  }

  void interrupt() override { kill_(); }

  std::vector<Slot> slots_;
  std::vector<MYSQL_BIND> binds_;
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_;
  MYSQL* session_;
  std::function<void()> kill_;
  bool binds_changed_ = false;
  bool unread_ = false;
};

}  // namespace
}  // namespace etl::data

etl::data::Cursor* etl_stream_mariadb(const etl::data::MariadbQuery& query) {
  using namespace etl::data;
  [[maybe_unused]] static const int listening = ma_pvio_register_callback(1, note_session);
  last_heard = nullptr;
  Schema columns = query.describe();
  return last_heard == nullptr || columns.empty() ? nullptr : new MariadbCursor(last_heard, query, std::move(columns));
}
