#pragma once

#include "warehouse/connection.hpp"

namespace etl::data {

// Whether the database, to join the table by these columns, would compare each of its rows with each of the other's.
// MariaDB does where no index starts with one of them.
bool joins_row_by_row(Connection& connection, const std::string& table, const Schema& keys);

// Runs `work`, whose queries join such a table, with hash joins turned on. An UPDATE or a DELETE does not use them.
void with_hash_joins(Connection& connection, const std::function<void()>& work);

}  // namespace etl::data
