#pragma once

#include "flow_tables/operators.hpp"
#include "kettle/rows.hpp"

namespace etl::kettle {

// The step's connection, with Kettle's habits: empty text is NULL, and a value is rounded to its column, as a JDBC
// driver and the database would do between them.
flow::Link link_of(Step& step);
// From the two options, with their variables.
std::string table_of(const Step& step, std::string_view schema = "schema", std::string_view table = "table");
// An expression for the field that the option names.
std::string field_in(const Element& element, std::string_view tag);
// From lookup/key.
std::vector<flow::KeyTest> key_tests_of(const Step& step);
// Gives the field at that position another type, by Kettle's conversions.
void convert_field(const Rows& rows, std::size_t position, ValueType type);

}  // namespace etl::kettle
