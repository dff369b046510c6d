#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.hpp"
#include "expression/faults.hpp"

namespace etl::flow {

// A value that is written in a flow's JSON, as text. Throws for a fraction outside quotes, which has been through a
// double, and for a list or an object.
std::optional<std::string> literal_text(const Json& value, const std::string& where);

// Throws a RowError for a NULL in a field that is declared "not null".
inline Cell as_declared(const Cell& cell, const Field& field) {
  if (cell.null && !field.nullable) throw RowError("is empty, but a value is required", "null");
  return cell;
}

}  // namespace etl::flow
