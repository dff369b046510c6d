#include "rows/origin.hpp"

#include <algorithm>

namespace etl::data {
namespace {

template <typename Item>
void add_new(std::vector<Item>& list, const std::vector<Item>& more) {
  // A long chain of steps hands its rules on whole, and must not search them at each.
  if (list.empty()) return void(list = more);
  for (const Item& item : more) {
    if (std::ranges::find(list, item) == list.end()) list.push_back(item);
  }
}

}  // namespace

Schema read_from(Schema fields, const Dataset& dataset) {
  for (Field& field : fields) field.origin = std::make_shared<Origin>(Origin{.sources = {{dataset, field.name}}});
  return fields;
}

std::shared_ptr<const Origin> derived_from(const Schema& fields, const std::string& rule) {
  Origin joined;
  for (const Field& field : fields) {
    joined.complete = joined.complete && field.origin && field.origin->complete;
    if (!field.origin) continue;
    add_new(joined.sources, field.origin->sources);
    add_new(joined.lookups, field.origin->lookups);
    add_new(joined.rules, field.origin->rules);
  }
  if (!rule.empty()) joined.rules.push_back(rule);
  return std::make_shared<Origin>(std::move(joined));
}

Field looked_up(Field field) {
  if (!field.origin) return field;
  Origin origin = *field.origin;
  for (const SourceColumn& source : origin.sources) add_new(origin.lookups, {source.dataset});
  field.origin = std::make_shared<Origin>(std::move(origin));
  return field;
}

}  // namespace etl::data
