#pragma once

#include "warehouse/sql_text.hpp"

namespace etl::data {

// What to add to a database's refusal if the statement has a curly quote or the like outside its quotes; else nothing.
std::string lookalike_hint(const Statement& statement, const Syntax& syntax);

}  // namespace etl::data
