#include "loading/load_notes.hpp"

#include <array>

#include "base/text.hpp"
#include "mapping/mapping.hpp"

namespace etl::data {
namespace {

// A field with no name of its own is called after the column that it goes to.
std::vector<std::string> field_labels(const LoadInput& input, const Mapping& mapping) {
  std::vector<std::string> fields = input.source.names();
  fields.resize(mapping.width);
  for (const ColumnRule& rule : mapping.rules) {
    if (rule.from == ColumnRule::From::Field && fields[rule.source].empty()) fields[rule.source] = rule.field.name;
  }
  for (std::size_t i = 0; i < fields.size(); ++i)
    fields[i] = fields[i].empty() ? fmt::format("field_{}", i + 1) : to_lower(fields[i]);
  return fields;
}

// As the step has it, with its parameters.
std::optional<std::string> as_written(const std::map<std::string, Value>& values, const std::string& column) {
  for (const auto& [name, value] : values) {
    if (to_lower(name) == column) return value ? "'" + *value + "'" : "NULL";
  }
  return std::nullopt;
}

std::string field_rule(const ColumnRule& rule, const MappingPlan& plan, const std::string& column) {
  std::string text = fmt::format("field {}", rule.source + 1);
  for (const auto& [code, value] : rule.codes)
    text += fmt::format(", '{}' becomes {}", code, value ? "'" + *value + "'" : "NULL");
  if (const auto fallback = as_written(plan.defaults, column)) text += ", or " + *fallback + " if empty";
  return text;
}

}  // namespace

void note_load(StepContext& context, const LoadPlan& plan, const LoadInput& input, const Mapping& mapping) {
  if (!input.origin) return;
  constexpr std::array kModes{"append", "replace", "snapshot", "upsert", "history"};
  const std::vector<std::string> fields = field_labels(input, mapping);
  const std::string origin = input.origin(fields);
  lineage::Write write{.target = context.witness.table(context.parameters.expand(plan.table)),
                       .mode = kModes.at(static_cast<std::size_t>(plan.mode)),
                       .rows = {.reads = {origin}}};
  for (const ColumnRule& rule : mapping.rules) {
    const std::string column = to_lower(rule.field.name);
    if (column == kActionColumn) {
      write.rows.deciding.insert({origin, fields[rule.source]});
    } else if (rule.from == ColumnRule::From::Field) {
      write.rules.push_back({column, {{origin, fields[rule.source]}}, field_rule(rule, plan.mapping, column)});
      if (find_field(mapping.keys, column)) write.rows.deciding.insert({origin, fields[rule.source]});
    } else {
      const char* otherwise = rule.from == ColumnRule::From::Origin ? "the file's name" : "${TXDATE}";
      write.rules.push_back({column, {}, as_written(plan.mapping.values, column).value_or(otherwise)});
    }
  }
  if (!plan.key.empty()) write.rows.joins.push_back("key: " + join(plan.key, ", "));
  if (plan.mode == Mode::History) {
    write.rules.push_back({to_lower(plan.history.start_column), {}, "the business date on which the version began"});
    write.rules.push_back({to_lower(plan.history.end_column), {}, "the business date on which the version ended"});
  }
  context.witness.wrote(write);
  if (plan.history.table.empty()) return;
  write.target = context.witness.table(context.parameters.expand(plan.history.table));
  context.witness.wrote(write);
}

}  // namespace etl::data
