#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/user_sql.hpp"

namespace etl::data {

enum class Mode : std::uint8_t { Append, Replace, Snapshot, Upsert, History };
// Which of the input's rows with one key counts.
enum class Duplicates : std::uint8_t { Last, First, Fail };

// Which field goes to which column, and what is put in its place. A missing Value is NULL.
struct MappingPlan {
  std::vector<std::string> columns;  // by position; an empty name skips the field
  std::map<std::string, std::string> rename;
  std::map<std::string, Value> values;
  std::map<std::string, Value> defaults;
  std::map<std::string, std::map<std::string, Value, std::less<>>> translate;
  std::string date_column;
  std::string file_column;
  std::string flag;
};

struct HistoryPlan {
  bool full = false;  // the input has every key, so one that it lacks has ended
  std::string start_column;
  std::string end_column;
  Value open_end;
  std::string table;  // if ended versions are kept apart from the current ones
};

struct RejectLimit {
  std::int64_t count = 0;
  std::optional<double> percent;  // in place of the count

  bool allows_any() const { return percent ? *percent > 0 : count > 0; }
};

// How rows go into a table, whether they come from files or from a query.
struct LoadPlan {
  std::string table;
  Mode mode = Mode::Append;
  MappingPlan mapping;
  std::vector<std::string> key;
  Duplicates duplicates = Duplicates::Last;
  bool distinct = false;
  HistoryPlan history;
  std::string work_table;
  RejectLimit limit;
  std::string error_table;
  std::optional<bool> rebuild_indexes;
  UserSql before;
  UserSql after;

  // Whether the rows pass through a work table.
  bool staged() const { return !key.empty() || distinct; }
};

std::vector<std::string_view> load_keys();
LoadPlan read_load_plan(const ObjectReader& options, std::string_view table_key = "table");

}  // namespace etl::data
