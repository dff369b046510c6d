#pragma once

// What operators ask of the metadata. docs/lineage.md gives the shapes of the answers.

#include "lineage/graph.hpp"
#include "model/zone.hpp"

namespace etl {
struct Settings;
}

namespace etl::lineage {

// {column, downstream, date, depth, limit}
Json trace(Graph& graph, const Zone& zone, const Json& arguments);
// Tables, files and columns whose names or descriptions contain the text.
Json search_catalog(const Graph& graph, const std::string& text, std::int64_t limit);
// {name, kind, description, columns}
Json describe_object(const Graph& graph, Id object);
// A job's writes with their rules; or those of the one mapping, past or present, that has the write `of`.
Json describe_steps(Graph& graph, Id job, std::optional<Id> of);
Json list_alarms(const Graph& graph, const Zone& zone, std::int64_t limit);
Json lint(Graph& graph, const Settings& settings);

// {title, sheets: [{title, headings, rows}]}
Json mapping_document(Graph& graph, const Zone& zone, Id job);
std::string document_as_html(const Json& document);

// The event of an attempt's start or end; null if its history is gone.
Json openlineage_event(const Database& store, Id attempt, bool start, const std::string& name_space);

}  // namespace etl::lineage
