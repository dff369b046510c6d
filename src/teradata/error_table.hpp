#pragma once

#include "base/files.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

// Outside a transaction. One that exists must be an empty error table. `field` and `record` name two of its columns.
void create_error_table(Connection& connection, const std::string& name, const char* field, const char* record);
// Adds the rejects that the file has, one to a line.
void fill_from_rejects(Connection& connection, const std::string& name, const fs::path& file);

}  // namespace etl::data
