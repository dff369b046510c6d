// Shows a batch to SQLite as a virtual table and inserts from that, which spares it a statement for every row.

#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/sqlite_native.hpp"
#include "warehouse/writeback.hpp"

namespace etl::data {
namespace {

struct Feed;
using Giver = void (*)(Feed& feed, std::size_t row, sqlite3_context* result);

// One column of the batch in hand.
struct Feed {
  const Column* column = nullptr;
  Giver give = nullptr;
  Type type;
  ValueBuffer buffer{};
};

void give_text(std::string_view text, sqlite3_context* result) {
  sqlite3_result_text(result, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
}

void give_decimal(Feed& feed, std::size_t row, sqlite3_context* result) {
  std::int64_t scaled = feed.column->number(row);
  int scale = feed.type.scale;
  // Without its trailing zeros the number has at most 15 digits, so the division is correctly rounded.
  for (; scale > 0 && scaled % 10 == 0; --scale) scaled /= 10;
  if (scale == 0) return sqlite3_result_int64(result, scaled);
  sqlite3_result_double(result, static_cast<double>(scaled) / static_cast<double>(kPowersOfTen[scale]));
}

Giver giver_for(Kind kind) {
  switch (kind) {
    case Kind::Boolean:
    case Kind::Integer:
      return
          [](Feed& feed, std::size_t row, sqlite3_context* to) { sqlite3_result_int64(to, feed.column->number(row)); };
    case Kind::Decimal:
      return give_decimal;
    case Kind::Float:
      return
          [](Feed& feed, std::size_t row, sqlite3_context* to) { sqlite3_result_double(to, feed.column->real(row)); };
    case Kind::Date:
    case Kind::Time:
    case Kind::Timestamp:
      return [](Feed& feed, std::size_t row, sqlite3_context* to) {
        give_text(format_number(feed.type, feed.column->number(row), feed.buffer), to);
      };
    case Kind::WideDecimal:
      // SQLite would read 9007199254740993.00 through a double.
      return [](Feed& feed, std::size_t row, sqlite3_context* to) {
        const std::string_view text = feed.column->bytes(row);
        give_text(split_decimal(text)->fraction.empty() ? text.substr(0, text.find('.')) : text, to);
      };
    case Kind::Binary:
      return [](Feed& feed, std::size_t row, sqlite3_context* to) {
        const std::string_view bytes = feed.column->bytes(row);
        sqlite3_result_blob(to, bytes.data(), static_cast<int>(bytes.size()), SQLITE_STATIC);
      };
    default:
      return [](Feed& feed, std::size_t row, sqlite3_context* to) { give_text(feed.column->bytes(row), to); };
  }
}

struct Window {
  std::vector<Feed> feeds;
  std::size_t first = 0;
  std::size_t end = 0;
};

struct VirtualTable : sqlite3_vtab {
  Window* window;
};

struct Scan : sqlite3_vtab_cursor {
  Feed* feeds;
  std::size_t row;
  std::size_t end;
};

int connect_table(sqlite3* database, void* context, int /*count*/, const char* const* /*arguments*/,
                  sqlite3_vtab** table, char** /*error*/) {
  auto* window = static_cast<Window*>(context);
  std::string declaration = "CREATE TABLE x(c0";
  for (std::size_t i = 1; i < window->feeds.size(); ++i) declaration += fmt::format(",c{}", i);
  const int code = sqlite3_declare_vtab(database, (declaration + ")").c_str());
  if (code == SQLITE_OK) *table = new VirtualTable{{}, window};
  return code;
}

const sqlite3_module kModule{
    .xConnect = connect_table,
    .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<VirtualTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** scan) {
          *scan = new Scan{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* scan) {
          delete static_cast<Scan*>(scan);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* scan, int, const char*, int, sqlite3_value**) {
          Window& window = *static_cast<VirtualTable*>(scan->pVtab)->window;
          *static_cast<Scan*>(scan) = {{scan->pVtab}, window.feeds.data(), window.first, window.end};
          return SQLITE_OK;
        },
    .xNext =
        [](sqlite3_vtab_cursor* scan) {
          ++static_cast<Scan*>(scan)->row;
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* scan) -> int {
      return static_cast<Scan*>(scan)->row == static_cast<Scan*>(scan)->end;
    },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
          const Scan& scan = *static_cast<Scan*>(cursor);
          Feed& feed = scan.feeds[column];
          if (!feed.column->is_null(scan.row)) feed.give(feed, scan.row, result);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* scan, sqlite3_int64* id) {
          *id = static_cast<sqlite3_int64>(static_cast<Scan*>(scan)->row);
          return SQLITE_OK;
        },
};

class SqliteWriter final : public TableWriter {
 public:
  SqliteWriter(sqlite3* database, Connection& connection, const WriteTarget& target)
      : database_(database), module_(fmt::format("etl_batch_{}", static_cast<void*>(this))) {
    for (const Field& field : target.fields) window_.feeds.push_back({nullptr, giver_for(field.type.kind), field.type});
    if (sqlite3_create_module(database, module_.c_str(), &kModule, &window_) != SQLITE_OK) throw_sqlite_error(database);
    sql_ =
        fmt::format("INSERT INTO {} ({}) SELECT * FROM {}", target.table, connection.name_list(target.fields), module_);
  }
  ~SqliteWriter() override {
    insert_.reset();
    sqlite3_create_module(database_, module_.c_str(), nullptr, nullptr);
  }

  void write(const Batch& batch, std::size_t first, std::size_t count) override {
    throw_if_cancelled();
    if (!insert_) insert_ = prepare_sqlite(database_, sql_);
    for (std::size_t i = 0; i < window_.feeds.size(); ++i) window_.feeds[i].column = &batch.columns[i];
    if (count == batch.rows) {
      for (const Feed& feed : window_.feeds) feed.column->warm();
      if (++batches_ == kBatchesBeforeWriteback) writeback_ = start_writeback(sqlite3_db_filename(database_, "main"));
    }
    window_.first = first;
    window_.end = first + count;
    const std::int64_t before = sqlite3_total_changes64(database_);
    sqlite3_step(insert_.get());
    if (sqlite3_reset(insert_.get()) != SQLITE_OK) throw_sqlite_error(database_);
    // The total also counts what a view's trigger writes.
    if (std::cmp_less(sqlite3_total_changes64(database_) - before, count)) {
      throw RefusedError("the table ignored the row, by ON CONFLICT IGNORE or a trigger");
    }
  }

 private:
  static constexpr int kBatchesBeforeWriteback = 32;

  sqlite3* database_;
  std::string module_;
  int batches_ = 0;
  std::jthread writeback_;
  std::string sql_;
  Window window_;
  SqliteStatement insert_{nullptr, sqlite3_finalize};
};

}  // namespace

std::unique_ptr<TableWriter> make_sqlite_writer(sqlite3* database, Connection& connection, const WriteTarget& target) {
  return std::make_unique<SqliteWriter>(database, connection, target);
}

}  // namespace etl::data
