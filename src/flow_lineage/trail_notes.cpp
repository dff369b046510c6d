#include "flow_lineage/trail_notes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mapping/mapping.hpp"

namespace etl::flow {
namespace {

using data::Dataset;

class TrailNotes {
 public:
  explicit TrailNotes(const data::StepContext& context) : context_(context), witness_(context.witness) {}

  void note(const data::DataTrail& trail) {
    for (const Dataset& statement : trail.statements) witness_.query(statement.name, {}, statement.connection);
    lineage::Selection rows;
    for (const std::string& filter : trail.filters) lineage::add_once(rows.filters, filter);
    for (const Dataset& read : trail.reads) rows.reads.insert(name_of(read));
    for (const data::DataWrite& write : trail.writes) {
      lineage::Write noted{.target = name_of(write.dataset), .mode = write.mode, .rows = rows};
      for (const data::Field& column : write.columns) noted.rules.push_back(rule_of(column));
      if (write.columns.empty() && write.mode != "delete") noted.unknown = "its columns are found only as it runs";
      witness_.wrote(noted);
    }
    if (trail.writes.empty()) witness_.wrote({.rows = rows});
  }

 private:
  lineage::Rule rule_of(const data::Field& column) {
    lineage::Rule rule{.column = to_lower(column.name)};
    if (!column.origin || !column.origin->complete) rule.unknown = "a step of the flow does not say what it reads";
    if (!column.origin) return rule;
    for (const data::SourceColumn& source : column.origin->sources)
      rule.sources.insert({name_of(source.dataset), to_lower(source.column)});
    for (const Dataset& lookup : column.origin->lookups) rule.lookups.push_back({name_of(lookup)});
    rule.expression = join(column.origin->rules, "; then ");
    return rule;
  }

  std::string expanded(const std::string& text) const {
    try {
      return context_.parameters.expand(text);
    } catch (const Error&) {
      return text;  // a variable of the flow's own
    }
  }

  const std::string& name_of(const Dataset& dataset) {
    std::string& name = names_[dataset];
    if (!name.empty()) return name;
    if (dataset.sort == Dataset::Sort::Delivery) return name = witness_.delivery({}, dataset.name);
    if (dataset.sort == Dataset::Sort::File) return name = witness_.file(expanded(dataset.name), {});
    if (dataset.sort == Dataset::Sort::Query) return name = witness_.query(dataset.name, {}, dataset.connection);
    return name = witness_.table(expanded(dataset.name), dataset.connection);
  }

  const data::StepContext& context_;
  data::Witness& witness_;
  std::map<Dataset, std::string> names_;
};

}  // namespace

void note_trail(const data::StepContext& context, const data::DataTrail& trail) { TrailNotes(context).note(trail); }

}  // namespace etl::flow
