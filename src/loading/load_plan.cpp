#include "loading/load_plan.hpp"

#include "base/object_reader.hpp"
#include "base/quantities.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

Value read_value(const ObjectReader& options, std::string_view key, const Json& value) {
  if (value.is_null()) return std::nullopt;
  if (value.is_string()) return value.get<std::string>();
  // A JSON fraction has been through a double, so its digits cannot be trusted.
  if (!value.is_number_integer() && !value.is_boolean()) {
    options.reject(key, fmt::format("needs the value {} in double quotes", dump_json(value)));
  }
  return value.dump();
}

std::map<std::string, Value> read_values(const ObjectReader& options, std::string_view key) {
  std::map<std::string, Value> values;
  for (const auto& [name, value] : options.members(key)) values[name] = read_value(options, key, *value);
  return values;
}

MappingPlan read_mapping(const ObjectReader& options) {
  MappingPlan mapping{.columns = options.texts("columns"),
                      .values = read_values(options, "values"),
                      .defaults = read_values(options, "defaults"),
                      .date_column = options.text("date_column"),
                      .file_column = options.text("file_column"),
                      .flag = options.text("flag")};
  for (const auto& [name, column] : read_values(options, "rename")) mapping.rename[name] = column.value_or("");
  if (!mapping.columns.empty() && !mapping.rename.empty()) {
    options.reject("rename", "goes by name and \"columns\" by position; give one of them");
  }
  for (const auto& [column, codes] : options.members("translate")) {
    if (!codes->is_object() || codes->empty())
      options.reject("translate", R"(must look like {"sex": {"M": "1", "F": "2"}})");
    for (const auto& [code, value] : codes->items())
      mapping.translate[column][code] = read_value(options, "translate", value);
  }
  return mapping;
}

RejectLimit read_limit(const ObjectReader& options) {
  const Json* given = options.find("max_rejects");
  if (given == nullptr || !given->is_string()) return {options.integer("max_rejects", 0, 0, INT64_MAX)};
  const auto percent = parse_percent(given->get<std::string>());
  if (!percent) {
    options.reject("max_rejects", R"(must be a number of rows, or a share of them such as "0.5%")");
  }
  return {.percent = percent};
}

HistoryPlan read_history(const ObjectReader& options) {
  const Json* open_end = options.find("open_end");
  HistoryPlan history{.full = options.choice("input", {"incremental", "full"}) == 1,
                      .start_column = options.text("start_column", "start_date"),
                      .end_column = options.text("end_column", "end_date"),
                      .table = options.text("history_table")};
  if (open_end == nullptr || !open_end->is_null())
    history.open_end = options.date("open_end").value_or(Date::parse("9999-12-31")).iso();
  return history;
}

void check_combination(const LoadPlan& plan, const ObjectReader& options) {
  const bool history = plan.mode == Mode::History;
  const bool keyed = history || plan.mode == Mode::Upsert;
  const auto only_if = [&](bool allowed, std::initializer_list<std::string_view> keys, std::string_view needs) {
    for (const std::string_view key : keys) {
      if (!allowed && options.has(key)) options.reject(key, fmt::format("is only for {}", needs));
    }
  };
  only_if(history, {"input", "start_column", "end_column", "open_end", "history_table"}, "the mode \"history\"");
  only_if(keyed && !plan.history.full, {"flag"}, R"(the mode "upsert", or "history" with incremental input)");
  only_if(!plan.key.empty(), {"duplicates"}, "a load with a \"key\"");
  only_if(plan.key.empty(), {"distinct"}, "a load with no \"key\"; with one, \"duplicates\" decides");
  only_if(plan.staged(), {"work_table"}, R"(a load with a "key" or "distinct")");
  only_if(plan.mode == Mode::Replace, {"rebuild_indexes"}, "the mode \"replace\"");
  only_if(plan.history.table.empty(), {"open_end"}, "a history kept in one table");
  if (keyed && plan.key.empty()) options.reject("key", "is required: the columns that identify a row");
  if (plan.mode == Mode::Snapshot && plan.mapping.date_column.empty()) {
    options.reject("date_column", "is required: the column that holds the business date");
  }
  if (plan.history.full && plan.limit.allows_any()) {
    options.reject("max_rejects", "must be 0 with full input, where a rejected row would end its key's history");
  }
}

}  // namespace

std::vector<std::string_view> load_keys() {
  return {"table",           "mode",        "columns",  "rename",        "values",     "defaults",    "translate",
          "date_column",     "file_column", "key",      "flag",          "duplicates", "distinct",    "input",
          "start_column",    "end_column",  "open_end", "history_table", "work_table", "max_rejects", "error_table",
          "rebuild_indexes", "before",      "after"};
}

LoadPlan read_load_plan(const ObjectReader& options, std::string_view table_key) {
  LoadPlan plan{
      .table = options.required_text(table_key),
      .mode = static_cast<Mode>(options.choice("mode", {"append", "replace", "snapshot", "upsert", "history"})),
      .mapping = read_mapping(options),
      .key = options.texts("key"),
      .duplicates = static_cast<Duplicates>(options.choice("duplicates", {"last", "first", "fail"})),
      .distinct = options.flag("distinct"),
      .history = read_history(options),
      .work_table = options.text("work_table"),
      .limit = read_limit(options),
      .error_table = options.text("error_table"),
      .before = UserSql::from_option(options, "before")};
  // In a flow, "after" orders the steps.
  if (table_key == "table") plan.after = UserSql::from_option(options, "after");
  if (options.has("rebuild_indexes")) plan.rebuild_indexes = options.flag("rebuild_indexes");
  check_combination(plan, options);
  return plan;
}

}  // namespace etl::data
