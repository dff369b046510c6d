#pragma once

#include "flow_tables/link.hpp"

namespace etl::flow {

// The one statement in the text, without its semicolon.
std::string single_statement(Connection& connection, std::string_view sql);
// How many ? stand for values.
std::size_t count_marks(Connection& connection, const std::string& sql);
// A query's columns, learnt without running it for its rows; empty if that cannot be done.
Schema describe_query(Connection& connection, const std::string& sql);
// As fields of the flow, with no name twice, nor any of `before`.
Schema result_fields(const Link& link, const Schema& columns, const Schema& before = {});
// A name that is taken becomes name_1, name_2...
void add_unique_field(Schema& fields, Field field);
// The fields of the rows from `first` on.
Chunk result_chunk(const data::TextRows& rows, std::size_t first, const Schema& fields, Faults& faults);

}  // namespace etl::flow
