#pragma once

#include <sqlite3.h>

#include "warehouse/connection.hpp"

namespace etl::data {

using SqliteStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

[[noreturn]] void throw_sqlite_error(sqlite3* database);
SqliteStatement prepare_sqlite(sqlite3* database, const std::string& sql);

std::unique_ptr<TableWriter> make_sqlite_writer(sqlite3* database, Connection& connection, const WriteTarget& target);

}  // namespace etl::data
