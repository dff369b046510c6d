#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdlib>

#include "base/json.hpp"
#include "base/text.hpp"
#include "data_commands/session.hpp"
#include "formats/encoding.hpp"
#include "legacy_copy/entry.hpp"
#include "legacy_copy/tables.hpp"
#include "warehouse/data_source.hpp"
#include "warehouse/sqlite_native.hpp"

namespace etl::data {
namespace {

struct CopiedColumn {
  char kind = 0;
  std::string name;
  bool required = false;
  std::optional<std::size_t> place;  // in the source
};

std::vector<CopiedColumn> columns_of(const RepositoryTable& table) {
  std::vector<CopiedColumn> columns;
  for (const std::string_view word : split_words(table.columns)) {
    const bool required = word.ends_with('!');
    columns.push_back({word[0], std::string(word.substr(1, word.size() - (required ? 2 : 1))), required});
  }
  return columns;
}

std::unique_ptr<Connection> connect_for_reading(const Invocation& invocation) {
  const Session session(invocation);
  // Nothing here needs a gentle end.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  ConnectionSettings settings = session.settings.connection(session.connection);
  const Driver driver = DataSource(settings).driver();
  if (driver == Driver::Sqlite) settings.odbc += ";NoCreat=1";
  auto connection = connect(settings);
  if (driver == Driver::Sqlite) connection->execute("PRAGMA query_only = ON");
  if (driver == Driver::Postgres) connection->execute("SET default_transaction_read_only = on");
  if (driver == Driver::Mariadb) connection->execute("SET SESSION TRANSACTION READ ONLY");
  return connection;
}

// The prefixes under which the tables may be, in the order of trying.
std::vector<std::string> prefixes_to_try(const Json& arguments) {
  const char* variable = std::getenv("AUTO_DB");
  std::string schema = arguments.value("schema", variable != nullptr && *variable != '\0' ? variable : "ETL");
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_$#.").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(schema, in_name)) fail("\"{}\" cannot be the name of a schema", escape_bytes(schema));
  if (!schema.empty() && !schema.ends_with('.')) schema += '.';
  if (arguments.contains("schema")) return {schema};
  return variable != nullptr ? std::vector<std::string>{schema, ""} : std::vector<std::string>{"", schema};
}

class RepositoryCopier {
 public:
  RepositoryCopier(const Invocation& invocation, const fs::path& file)
      : source_(connect_for_reading(invocation)),
        prefixes_(prefixes_to_try(invocation.arguments)),
        encoding_(invocation.arguments.value("encoding", "utf-8")) {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open(file.c_str(), &handle);
    copy_.reset(handle);
    if (code != SQLITE_OK) fail("cannot create {}: {}", file.native(), sqlite3_errstr(code));
  }

  void run() {
    execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; CREATE TABLE remarks (topic, subject, detail)");
    for (const RepositoryTable& table : kRepositoryTables) copy(table);
    for (const char* table : {"ETL_Job_Status", "ETL_Job_Log", "ETL_Received_File", "ETL_Record_Log"})
      execute(fmt::format("CREATE INDEX {0}_by_session ON {0} (ETL_System, ETL_Job, JobSessionID)", table));
    execute("COMMIT");
  }

 private:
  void execute(const std::string& script) {
    if (sqlite3_exec(copy_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
      throw_sqlite_error(copy_.get());
  }

  SqliteStatement prepare(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(copy_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
      throw_sqlite_error(copy_.get());
    return {statement, sqlite3_finalize};
  }

  void insert(sqlite3_stmt* statement) {
    if (sqlite3_step(statement) != SQLITE_DONE) throw_sqlite_error(copy_.get());
    sqlite3_reset(statement);
  }

  static void bind(sqlite3_stmt* statement, int number, std::string_view text) {
    sqlite3_bind_text64(statement, number, text.empty() ? nullptr : text.data(), text.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
  }

  void remark(std::string_view topic, std::string_view subject, std::string_view detail) {
    const SqliteStatement statement = prepare("INSERT INTO remarks VALUES (?, ?, ?)");
    int number = 0;
    for (const std::string_view text : {topic, subject, detail}) bind(statement.get(), ++number, text);
    insert(statement.get());
  }

  // Null if there is no such table, however its name is spelt.
  std::unique_ptr<Cursor> open(const RepositoryTable& table) {
    const std::string name(table.name);
    std::string first_problem;
    for (const std::string& prefix : prefixes_) {
      for (const std::string& spelling :
           {name, source_->quote(name), source_->quote(to_upper(name)), source_->quote(to_lower(name))}) {
        try {
          auto cursor = source_->open(fmt::format("SELECT * FROM {}{}", prefix, spelling));
          prefixes_ = {std::string(prefix)};
          return cursor;
        } catch (const UnknownNameError& error) {
          const std::string problem = to_lower(error.what());
          // To go on without a table that is there would change what runs.
          if (problem.find("denied") != std::string::npos || problem.find("does not have") != std::string::npos)
            fail("cannot read {}: {}", name, error.what());
          if (first_problem.empty()) first_problem = error.what();
        }
      }
    }
    if (table.required)
      fail("cannot read {}: {}; if the repository is in another schema or database, name it with --schema", name,
           first_problem);
    return nullptr;
  }

  void match_columns(const RepositoryTable& table, const Schema& found, std::vector<CopiedColumn>& columns) {
    std::vector<std::string> extra;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto column = std::ranges::find(columns, to_lower(trim(found[i].name)),
                                            [](const CopiedColumn& each) { return to_lower(each.name); });
      if (column == columns.end()) {
        extra.push_back(escape_bytes(found[i].name));
      } else {
        column->place = i;
      }
    }
    if (!extra.empty()) remark("extra_columns", table.name, join(extra, ", "));
    for (const CopiedColumn& column : columns) {
      if (column.required && !column.place) fail("{} has no column {}", table.name, column.name);
    }
  }

  std::string value_of(const CopiedColumn& column, std::string_view field) {
    field = trim(field);
    if (column.kind == '/') return std::string(field);
    if (column.kind == '@') {
      const auto date = Date::try_parse(field.substr(0, field.find_first_of(" T")));
      if (date) return date->iso();
    }
    std::string text(field);
    const bool ascii = std::ranges::all_of(field, [](char c) { return c > 0; });
    if (!ascii && !encoding_.decode(field, text)) {
      text = escape_bytes(field);
      ++undecoded_;
    }
    return column.kind == '^' ? to_upper(text) : text;
  }

  void copy(const RepositoryTable& table) {
    std::vector<CopiedColumn> columns = columns_of(table);
    const std::unique_ptr<Cursor> cursor = open(table);
    cursor ? match_columns(table, cursor->columns(), columns) : remark("missing_table", table.name, "");
    std::erase_if(columns, [](const CopiedColumn& column) { return column.kind == '-'; });
    std::vector<std::string> declared;
    declared.reserve(columns.size());
    for (const CopiedColumn& column : columns)
      declared.push_back(column.name + (column.kind == '#' ? " INTEGER" : " TEXT"));
    execute(fmt::format("CREATE TABLE {} ({})", table.name, join(declared, ", ")));
    if (!cursor) return;

    const std::string markers = join(std::vector<std::string>(columns.size(), "?"), ", ");
    const SqliteStatement statement = prepare(fmt::format("INSERT INTO {} VALUES ({})", table.name, markers));
    undecoded_ = 0;
    for (TextRows rows; cursor->next(rows);) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        int number = 0;
        for (const CopiedColumn& column : columns)
          bind(statement.get(), ++number, column.place ? value_of(column, rows.at(row, *column.place)) : "");
        insert(statement.get());
      }
    }
    if (undecoded_ > 0) remark("encoding", table.name, counted(undecoded_, "value"));
  }

  std::unique_ptr<Connection> source_;
  std::vector<std::string> prefixes_;
  Encoding encoding_;
  std::int64_t undecoded_ = 0;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> copy_{nullptr, sqlite3_close_v2};
};

}  // namespace
}  // namespace etl::data

void etl_copy_repository(const etl::Invocation& invocation, const etl::fs::path& copy) {
  etl::data::RepositoryCopier(invocation, copy).run();
}
