#pragma once

// libpg_query's tree. A node is {"Kind": {members}}, and a member with its default value is left out.

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl::lineage {

// Null if absent, which also reads as an empty list.
inline const Json& member(const Json& node, const char* key) {
  static const Json kAbsent;
  const auto found = node.find(key);
  return found == node.end() ? kAbsent : *found;
}

inline std::string lower_text(const Json& node, const char* key) {
  const Json& value = member(node, key);
  return value.is_string() ? to_lower(value.get_ref<const std::string&>()) : "";
}

// A list of names; a star is "*".
inline std::vector<std::string> names_in(const Json& list) {
  std::vector<std::string> names;
  for (const Json& each : list)
    names.push_back(each.contains("A_Star") ? "*" : lower_text(member(each, "String"), "sval"));
  return names;
}

}  // namespace etl::lineage
