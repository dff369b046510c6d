#pragma once

#include "warehouse/connection.hpp"
#include "warehouse/data_source.hpp"

// Connects with libpq to the server that an ODBC data source describes. The caller owns the result.
extern "C" etl::data::Connection* etl_connect_postgres(const etl::data::DataSource& source,
                                                       const etl::ConnectionSettings& settings);
