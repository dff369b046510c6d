#pragma once

#include "warehouse/connection.hpp"

namespace etl::data {

// How far something has got, kept in the table etl_marks and committed with the rows it speaks of. Unlike the ledger,
// it is never cleaned away.
struct Mark {
  std::string value;
  std::string set_by;
};

void ensure_marks_table(Connection& connection);
// Locks the mark until the transaction ends, so that two steps cannot start from the same one.
std::optional<Mark> take_mark(Connection& connection, const std::string& name);
void set_mark(Connection& connection, const std::string& name, const Mark& mark);

}  // namespace etl::data
