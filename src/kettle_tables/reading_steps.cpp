// The steps that only read a database.

#include "kettle_tables/step_link.hpp"

namespace etl::kettle {
namespace {

std::string sql_of(const Step& step, std::string_view variables_flag) {
  return step.xml.flag(variables_flag) ? step.text("sql") : step.xml.text("sql");
}

flow::OperatorPtr translate_table_input(Step& step) {
  const flow::Link link = link_of(step);
  flow::QueryPlan plan{.sql = sql_of(step, "variables_active"), .limit = step.integer("limit", 0)};
  const bool has_arguments = step.xml.has("lookup") && !step.sources.empty();
  const bool each_row = has_arguments && step.xml.flag("execute_each_row");
  // Without arguments, each copy would read all the rows.
  step.one_copy_suffices = each_row;
  return chain([=](const Rows& rows) {
    flow::QueryPlan bound = plan;
    for (std::size_t i = 0; has_arguments && i < rows.fields().size(); ++i) bound.arguments.push_back(rows.at(i));
    bound.all_rows_as_arguments = has_arguments && !each_row;
    rows.link((each_row ? flow::make_row_query : flow::make_table_reader)(link, std::move(bound)));
  });
}

flow::OperatorPtr translate_database_join(Step& step) {
  step.error_code = "DBJOIN001";
  flow::QueryPlan plan{.sql = sql_of(step, "replace_vars"),
                       .keeps_input = true,
                       .outer = step.xml.flag("outer_join"),
                       .limit = step.integer("rowlimit", 0)};
  for (const Element& field : step.xml.list("parameter/field")) plan.arguments.push_back(field_in(field, "name"));
  return flow::make_row_query(link_of(step), std::move(plan));
}

flow::OperatorPtr translate_dynamic_sql(Step& step) {
  step.error_code = "DynamicSQLRow001";
  const flow::Link link = link_of(step);
  const flow::QueryPlan plan{.sql = sql_of(step, "replace_vars"),
                             .keeps_input = true,
                             .outer = step.xml.flag("outer_join"),
                             .cached = step.xml.flag("query_only_on_change"),
                             .limit = step.integer("rowlimit", 0)};
  if (!step.xml.has("sql")) step.xml.unsupported("it has no template SQL to tell its columns");
  return chain([&step, link, plan, name = step.xml.text("sql_fieldname"),
                expands = step.xml.flag("replace_vars")](const Rows& rows) {
    const std::size_t position = rows.fields().size();
    rows.add_by_row({make_field("SQL of the row", ValueType::String)},
                    [&step, expands, text = FieldText(rows, name)](const Chunk& chunk, std::size_t row) {
                      return Values{expands ? step.expand(text(chunk, row)) : text(chunk, row)};
                    });
    flow::QueryPlan bound = plan;
    bound.sql_from = rows.at(position);
    rows.link(flow::make_row_query(link, std::move(bound)));
    rows.drop({position});
  });
}

flow::OperatorPtr translate_database_lookup(Step& step) {
  using Missing = flow::LookupPlan::Missing;
  step.error_code = "DBL001";
  const flow::Link link = link_of(step);
  const Element& xml = step.xml;
  flow::LookupPlan plan{.table = table_of(step, "lookup/schema", "lookup/table"),
                        .key = key_tests_of(step),
                        .order = xml.word("lookup/orderby"),
                        .refuses_several = xml.flag("lookup/fail_on_multiple"),
                        .missing = xml.flag("lookup/eat_row_on_failure") ? Missing::Drop
                                   : step.handles_errors                 ? Missing::Reject
                                                                         : Missing::Keep,
                        .cached = xml.flag("cache"),
                        .preloaded = xml.flag("cache") && xml.flag("cache_load_all"),
                        .found_field = "found in the table"};
  std::vector<std::pair<ValueType, std::string>> defaults;
  for (const Element& value : xml.list("lookup/value")) {
    plan.taken.push_back({value.text("name"), value.text("rename", value.text("name"))});
    defaults.emplace_back(read_type(value), value.text("default"));
  }
  return chain([=](const Rows& rows) {
    const std::size_t first = rows.fields().size();
    const std::size_t found = first + defaults.size();
    rows.link(flow::make_table_lookup(link, plan));
    for (std::size_t i = first; i < found; ++i) {
      const auto& [type, fallback] = defaults[i - first];
      convert_field(rows, i, type);
      if (fallback.empty()) continue;
      const Field field = make_field("", value_type(rows.fields()[i]));
      convert_field(rows, i, value_type(field));
      rows.set(i,
               fmt::format("case when {} then {} else {} end", rows.at(found), rows.at(i), constant(field, fallback)));
    }
    rows.drop({found});
  });
}

bool has_table(data::Connection& connection, const std::string& name) {
  const std::string probe = "SELECT 1 FROM " + data::table_sql(connection, name) + " WHERE 1 = 0";
  return !flow::attempt_any(connection, [&] { connection.execute(probe); });
}

flow::OperatorPtr translate_table_exists(Step& step) {
  step.error_code = "TableExistsO01";
  const std::string schema = step.text("schemaname");
  return chain([link = link_of(step), prefix = schema.empty() ? "" : schema + ".",
                name = step.xml.text("tablenamefield"),
                result = step.text("resultfieldname", "result")](const Rows& rows) {
    rows.add_by_row({make_field(result, ValueType::Boolean)},
                    [=, text = FieldText(rows, name)](const Chunk& chunk, std::size_t row) {
                      const std::string table = text(chunk, row);
                      return Values{!table.empty() && has_table(link.reading(), prefix + table) ? "1" : "0"};
                    });
  });
}

const StepKinds kDatabaseReading{{"TableInput", translate_table_input, Input::Optional},
                                 {"DBJoin", translate_database_join},
                                 {"DynamicSQLRow", translate_dynamic_sql},
                                 {"DBLookup", translate_database_lookup},
                                 {"TableExists", translate_table_exists}};

}  // namespace
}  // namespace etl::kettle
