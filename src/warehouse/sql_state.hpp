#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace etl::data {

// The second base of each Error that a database reported.
struct SqlState {
  std::string code;

  // libpq gives no state for a broken connection. 57P is PostgreSQL's for a session that was ended, 70100 MariaDB's.
  bool means_lost_session() const {
    return code.empty() || code.starts_with("08") || code.starts_with("57P") || code == "70100" || code == "25S01" ||
           code == "40003" || code == "HYT01";
  }
};

// Null if the failure is not the database's answer.
inline const SqlState* sql_state_of(const std::exception& error) { return dynamic_cast<const SqlState*>(&error); }

}  // namespace etl::data
