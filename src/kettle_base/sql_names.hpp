#pragma once

#include <string>

#include "warehouse/table.hpp"

namespace etl::kettle {

// The SQL for a table that Kettle names by two options, of which the schema may be empty.
inline std::string table_in_schema(const data::Connection& connection, const std::string& schema,
                                   const std::string& table) {
  if (table.empty()) fail("no table is named");
  return data::table_sql(connection, schema.empty() ? table : schema + "." + table);
}

}  // namespace etl::kettle
