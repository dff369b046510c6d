#pragma once

// What a step reads and writes, column by column. Names are in lower case. An object is a table or view ("orders",
// "dw.orders"), one of another connection than the warehouse ("crm:orders"), or a file ("file:cdr").

#include <compare>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json_fwd.hpp"

namespace etl::lineage {

inline constexpr std::string_view kFilePrefix = "file:";
// In place of a column's name: the object's rows as such.
inline constexpr const char* kRows = "*";

struct ColumnRef {
  std::string object;
  std::string column;

  std::string label() const { return object + "." + column; }
  auto operator<=>(const ColumnRef&) const = default;
};

// A table in which a value was found by key.
struct Lookup {
  std::string table;
  std::set<std::pair<ColumnRef, ColumnRef>> keys;  // the column in hand, and the table's own that it must equal

  bool operator==(const Lookup&) const = default;
};

// How one column gets its value. With no sources and nothing unknown, it is a constant.
struct Rule {
  std::string column;
  std::set<ColumnRef> sources;
  std::string expression;
  std::vector<std::string> via;  // what it passed on the way, as "tmp.net = amount - tax"
  std::vector<Lookup> lookups;
  std::string unknown;  // why the sources may not be all

  // Takes in all that `other` was made from.
  void absorb(const Rule& other);
};

// What decides which rows there are.
struct Selection {
  std::set<std::string> reads;  // every object that is read
  std::set<ColumnRef> deciding;
  std::vector<std::string> filters;
  std::vector<std::string> joins;
  std::vector<std::string> groups;

  void absorb(const Selection& other);
};

// One statement's or one writer's work. It has no target if it only reads, or if even that is unknown.
struct Write {
  std::string target;
  std::string mode;  // append, replace, snapshot, upsert, history, update, merge, delete, create, view, export
  std::vector<Rule> rules;
  Selection rows;
  std::string unknown;  // why the rules may not be all
};

struct Attribute {
  std::string name;
  std::string type;
  bool required = false;
  bool generated = false;
};

struct DataObject {
  std::string name;
  std::string kind = "table";  // or view, file, delivery
  std::vector<Attribute> columns;
  std::string definition;  // a view's SQL
};

struct Mapping {
  std::vector<Write> writes;
  std::vector<DataObject> objects;  // those whose columns were seen
};

std::string table_label(std::string_view connection, std::string_view table);
// Tables and files that differ only by a date in their name are one object: "cdr_20240601" is "cdr_yyyymmdd".
std::string undated(std::string name);
// "table.column", split at the last dot.
ColumnRef column_ref(std::string_view label);
// Appends unless it is there, empty, or the list is already too long to be read.
void add_once(std::vector<std::string>& list, const std::string& text);
std::string digest_of(std::string_view text);

void to_json(Json& json, const ColumnRef& column);
void from_json(const Json& json, ColumnRef& column);
void to_json(Json& json, const Lookup& lookup);
void from_json(const Json& json, Lookup& lookup);
void to_json(Json& json, const Write& write);
void from_json(const Json& json, Write& write);
void to_json(Json& json, const DataObject& object);
void from_json(const Json& json, DataObject& object);
void to_json(Json& json, const Mapping& mapping);
void from_json(const Json& json, Mapping& mapping);

}  // namespace etl::lineage
