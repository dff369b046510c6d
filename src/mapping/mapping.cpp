#include "mapping/mapping.hpp"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "home/connection_settings.hpp"

namespace etl::lineage {

void add_once(std::vector<std::string>& list, const std::string& text) {
  constexpr std::size_t kLongestList = 50;
  if (!text.empty() && list.size() < kLongestList && std::ranges::find(list, text) == list.end()) list.push_back(text);
}

void Rule::absorb(const Rule& other) {
  sources.insert(other.sources.begin(), other.sources.end());
  for (const std::string& each : other.via) add_once(via, each);
  for (const Lookup& each : other.lookups) {
    if (std::ranges::find(lookups, each) == lookups.end()) lookups.push_back(each);
  }
  if (unknown.empty()) unknown = other.unknown;
}

void Selection::absorb(const Selection& other) {
  reads.insert(other.reads.begin(), other.reads.end());
  deciding.insert(other.deciding.begin(), other.deciding.end());
  for (const std::string& each : other.filters) add_once(filters, each);
  for (const std::string& each : other.joins) add_once(joins, each);
  for (const std::string& each : other.groups) add_once(groups, each);
}

std::string table_label(std::string_view connection, std::string_view table) {
  std::string name = to_lower(table);
  std::erase(name, '"');
  return connection.empty() || connection == kDefaultConnection ? name : to_lower(connection) + ":" + name;
}

std::string undated(std::string name) {
  constexpr const char* kDigits = "0123456789";
  for (std::size_t at = 0; (at = name.find_first_of(kDigits, at)) != std::string::npos;) {
    const auto is_date = [&](const std::string& text) { return text.starts_with("20") && Date::try_parse(text); };
    std::size_t length = std::min(name.find_first_not_of(kDigits, at), name.size()) - at;
    if (length == 4 && name.size() - at >= 10 && is_date(name.substr(at, 10)))
      name.replace(at, length = 10, "yyyy-mm-dd");
    if (length == 8 && is_date(name.substr(at, length))) name.replace(at, length, "yyyymmdd");
    if (length == 6 && is_date(name.substr(at, length) + "01")) name.replace(at, length, "yyyymm");
    at += length;
  }
  return name;
}

ColumnRef column_ref(std::string_view label) {
  const std::size_t dot = label.rfind('.');
  if (dot == std::string_view::npos) return {to_lower(label), ""};
  return {to_lower(label.substr(0, dot)), to_lower(label.substr(dot + 1))};
}

std::string digest_of(std::string_view text) { return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size())); }

void to_json(Json& json, const ColumnRef& column) { json = Json::array({column.object, column.column}); }
void from_json(const Json& json, ColumnRef& column) { column = {json.at(0), json.at(1)}; }

// Left to itself, the library would take a pair of columns for an object.
void to_json(Json& json, const Lookup& lookup) {
  json["table"] = lookup.table;
  Json& keys = json["keys"] = Json::array();
  for (const auto& [given, own] : lookup.keys) keys.push_back(Json::array({given, own}));
}

void from_json(const Json& json, Lookup& lookup) {
  json.at("table").get_to(lookup.table);
  json.at("keys").get_to(lookup.keys);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ETL_MEMBERS_AS_JSON(Type, value, ...)                                  \
  void to_json(Json& json, const Type& value) {                                \
    Json& nlohmann_json_j = json;                                              \
    const Type& nlohmann_json_t = value;                                       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  void from_json(const Json& json, Type& value) {                              \
    const Json& nlohmann_json_j = json;                                        \
    Type& nlohmann_json_t = value;                                             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

ETL_MEMBERS_AS_JSON(Rule, rule, column, sources, expression, via, lookups, unknown)
ETL_MEMBERS_AS_JSON(Selection, selection, reads, deciding, filters, joins, groups)
ETL_MEMBERS_AS_JSON(Write, write, target, mode, rules, rows, unknown)
ETL_MEMBERS_AS_JSON(Attribute, attribute, name, type, required, generated)
ETL_MEMBERS_AS_JSON(DataObject, object, name, kind, columns, definition)
ETL_MEMBERS_AS_JSON(Mapping, mapping, writes, objects)

}  // namespace etl::lineage
