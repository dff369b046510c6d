#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace etl::data {

// The second base of each Error that a database reported.
struct SqlState {
  std::string code;
};

// Null if the failure is not the database's answer.
inline const SqlState* sql_state_of(const std::exception& error) { return dynamic_cast<const SqlState*>(&error); }

}  // namespace etl::data
