// Shows a batch to SQLite as a virtual table and inserts from that, which spares it a statement for every row.

#include "warehouse/cancellation.hpp"
#include "warehouse/sqlite_native.hpp"
#include "warehouse/sqlite_values.hpp"
#include "warehouse/writeback.hpp"

namespace etl::data {
namespace {

struct Window {
  SqliteValues values;
  const Batch* batch = nullptr;
  std::size_t first = 0;
  std::size_t end = 0;
};

struct VirtualTable : sqlite3_vtab {
  Window* window;
};

struct Scan : sqlite3_vtab_cursor {
  Window* window;
  std::size_t row;
  std::span<const SqliteValue> ready;  // from this row on
};

void refill(Scan& scan) {
  Window& window = *scan.window;
  if (scan.ready.empty() && scan.row < window.end)
    scan.ready = window.values.spell(*window.batch, scan.row, window.end);
}

int connect_table(sqlite3* database, void* context, int /*count*/, const char* const* /*arguments*/,
                  sqlite3_vtab** table, char** /*error*/) {
  auto* window = static_cast<Window*>(context);
  std::string declaration = "CREATE TABLE x(c0";
  for (std::size_t i = 1; i < window->values.width(); ++i) declaration += fmt::format(",c{}", i);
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
          refill(*static_cast<Scan*>(scan) = {{scan->pVtab}, &window, window.first});
          return SQLITE_OK;
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          Scan& scan = *static_cast<Scan*>(cursor);
          ++scan.row;
          scan.ready = scan.ready.subspan(scan.window->values.width());
          refill(scan);
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* scan) -> int { return static_cast<Scan*>(scan)->ready.empty(); },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
          static_cast<Scan*>(cursor)->ready[column].give(result);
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
      : database_(database),
        module_(fmt::format("etl_batch_{}", static_cast<void*>(this))),
        window_{SqliteValues(target.fields)} {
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
    window_.batch = &batch;
    if (count == batch.rows) {
      for (const Column& column : batch.columns) column.warm();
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
