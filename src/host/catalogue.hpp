#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mapping/mapping.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {

// The names that stand where a table's would, as table_sql takes them. Found by the words before them, so some may be
// no table's.
std::set<std::string> table_names_in(std::string_view sql, const Syntax& syntax);

// The table or view as the database has it now, without waiting for anyone's locks. Its name leaves out the session's
// own schema, unless `moved`: the step has chosen another.
std::optional<lineage::DataObject> look_up_object(Connection& connection, const std::string& name, bool moved);

}  // namespace etl::data
