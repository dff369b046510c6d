#include <fmt/core.h>

#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "lineage/recorder.hpp"

namespace etl::lineage {
namespace {

std::string declared_object(std::string_view name) {
  std::string label = undated(table_label({}, trim(name)));
  return label.starts_with("warehouse:") ? label.substr(label.find(':') + 1) : label;
}

Rule read_declared_rule(const std::string& column, const Json& given, const std::string& where) {
  const Json whole = given.is_object() ? given : Json{{"from", given}};
  const ObjectReader reader(whole, fmt::format("{}: column \"{}\"", where, column), {"from", "expression", "lookup"});
  Rule rule{.column = to_lower(trim(column)), .expression = reader.text("expression")};
  for (const std::string& label : reader.texts("from")) {
    const ColumnRef source = column_ref(trim(label));
    if (source.object.empty() || source.column.empty())
      reader.reject("from", fmt::format(R"(must name each source as TABLE.COLUMN, not "{}")", label));
    rule.sources.insert({declared_object(source.object), source.column});
  }
  for (const std::string& table : reader.texts("lookup")) rule.lookups.push_back({declared_object(table)});
  if (rule.sources.empty() && rule.expression.empty())
    reader.reject("from", R"(or, for a constant, "expression" is required)");
  return rule;
}

}  // namespace

Mapping read_declared(const Json& declared, const std::string& where) {
  Mapping mapping;
  for (const Json& item : declared.is_array() ? declared : Json::array({declared})) {
    const ObjectReader reader(item, where, {"table", "mode", "from", "filter", "join", "columns"});
    Write& write = mapping.writes.emplace_back(
        Write{.target = declared_object(reader.text("table")), .mode = reader.text("mode", "declared")});
    if (write.target.empty() && (reader.has("columns") || !reader.has("from"))) reader.reject("table", "is required");
    for (const std::string& name : reader.texts("from")) write.rows.reads.insert(declared_object(name));
    add_once(write.rows.filters, reader.text("filter"));
    add_once(write.rows.joins, reader.text("join"));
    for (const auto& [column, rule] : reader.members("columns")) {
      for (const Lookup& lookup : write.rules.emplace_back(read_declared_rule(column, *rule, where)).lookups)
        write.rows.reads.insert(lookup.table);
    }
    if (write.rules.empty() && !write.target.empty())
      write.unknown = "the job declares its tables, but not its columns";
  }
  return mapping;
}

}  // namespace etl::lineage
