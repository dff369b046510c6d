// The steps that add, change and delete a table's rows.

#include <algorithm>

#include "host/step_context.hpp"
#include "kettle_tables/step_link.hpp"

namespace etl::kettle {
namespace {

// The ledger judges the rerun of a transformation that is all of a job step. With a job around it, or SQL within, rows
// may have been removed by hand-written statements, and it runs as it is written.
flow::WritePlan write_plan(const Step& step, bool truncates) {
  flow::WritePlan plan{.fingerprinted = false};
  plan.load.mode = truncates ? data::Mode::Replace : data::Mode::Append;
  plan.judged = [&session = step.run.context.session] {
    const auto deletes = [](const data::DataWrite& write) { return write.mode == "delete"; };
    return !session.step.left_transaction && session.trail.statements.empty() &&
           std::ranges::none_of(session.trail.writes, deletes);
  };
  return plan;
}

// Kettle's name of a column, and that of its field. None means all fields, under their own names.
using ColumnFields = std::vector<std::pair<std::string, std::string>>;

ColumnFields or_all_fields(ColumnFields columns, const Rows& rows, std::string_view except = {}) {
  if (!columns.empty()) return columns;
  for (const Field& field : rows.fields()) {
    if (!same_name(field.name, except)) columns.emplace_back(field.name, field.name);
  }
  return columns;
}

// Adds the fields' copies, writes those, and takes them off again; so one field can go to several columns.
void write_columns(const Rows& rows, const flow::Link& link, flow::WritePlan plan, const ColumnFields& columns) {
  std::vector<std::string>& targets = plan.load.mapping.columns;
  targets.resize(rows.fields().size());
  std::vector<std::size_t> copies;
  for (const auto& [column, name] : columns) {
    const std::size_t position = rows.position(name);
    if (targets[position].empty()) {
      targets[position] = column;
    } else {
      copies.push_back(rows.add(rows.field(name), rows.at(position)));
      targets.push_back(column);
    }
  }
  rows.link(flow::make_table_writer(link, std::move(plan)));
  if (!copies.empty()) rows.drop(copies);
}

flow::OperatorPtr returning_keys(Step& step, const flow::Link& link, const ColumnFields& columns) {
  for (const char* tag : {"truncate", "ignore_errors", "tablename_in_field", "partitioning_enabled"}) {
    step.xml.refuse_flag(tag, fmt::format("{} together with generated keys", tag));
  }
  return chain([=, table = table_of(step), field = step.xml.text("return_field")](const Rows& rows) {
    flow::ChangePlan plan{.table = table, .action = "'insert'", .generated_field = field};
    for (const auto& [column, name] : or_all_fields(columns, rows)) plan.values.push_back({column, rows.at(name)});
    rows.link(flow::make_table_changer(link, std::move(plan)));
  });
}

// An expression, if rows go to several tables.
std::string table_of_row(const Step& step, const Rows& rows) {
  const Element& xml = step.xml;
  if (xml.flag("tablename_in_field")) {
    const std::string schema = step.text("schema");
    return flow::quote_text(schema.empty() ? "" : schema + ".") + " || " +
           converted(rows.at(xml.text("tablename_field")), ValueType::String);
  }
  if (!xml.flag("partitioning_enabled")) return {};
  const Style style{.mask = xml.flag("partitioning_daily") ? "yyyyMMdd" : "yyyyMM"};
  return flow::quote_text(table_of(step) + "_") + " || " +
         converted(rows.at(xml.text("partitioning_field")), ValueType::String, style);
}

flow::OperatorPtr translate_table_output(Step& step) {
  step.error_code = "TOP001";
  const flow::Link link = link_of(step);
  const Element& xml = step.xml;
  ColumnFields columns;
  for (const Element& field : xml.list("fields/field")) {
    if (xml.flag("specify_fields")) columns.emplace_back(field.text("column_name"), field.text("stream_name"));
  }
  if (xml.flag("return_keys") && xml.has("return_field")) return returning_keys(step, link, columns);
  const bool named_by_field = xml.flag("tablename_in_field");
  flow::WritePlan plan = write_plan(step, xml.flag("truncate") && !named_by_field && !xml.flag("partitioning_enabled"));
  if (!named_by_field) plan.load.table = table_of(step);
  plan.skips_rejects = xml.flag("ignore_errors") && !step.handles_errors;
  const std::string left_out = named_by_field && !xml.flag("tablename_in_table") ? xml.text("tablename_field") : "";
  return chain([=, &step](const Rows& rows) {
    flow::WritePlan bound = plan;
    bound.table_from = table_of_row(step, rows);
    write_columns(rows, link, std::move(bound), or_all_fields(columns, rows, left_out));
  });
}

flow::OperatorPtr translate_bulk_loader(Step& step) {
  const flow::Link link = link_of(step);
  step.xml.refuse_text("dbname_override", "another database than the connection's");
  flow::WritePlan plan = write_plan(step, step.xml.choice("load_action", {"INSERT", "TRUNCATE"}) == 1);
  plan.load.table = table_of(step);
  ColumnFields columns;
  std::vector<std::size_t> as_dates;
  for (const Element& mapping : step.xml.list("mapping")) {
    if (mapping.choice("date_mask", {"PASS THROUGH", "DATE", "DATETIME"}) == 1) as_dates.push_back(columns.size());
    // The tags say the opposite of what they hold.
    columns.emplace_back(mapping.text("stream_name"), mapping.text("field_name"));
  }
  return chain([=](const Rows& rows) {
    ColumnFields written = or_all_fields(columns, rows);
    std::vector<std::size_t> days;
    for (const std::size_t i : as_dates) {
      const Field field = rows.field(written[i].second);
      if (field.type.kind != data::Kind::Timestamp) continue;
      days.push_back(rows.add(field, converted(rows.at(field.name), ValueType::String, {.mask = "yyyy-MM-dd"})));
      written[i].second = rows.fields().back().name;
    }
    write_columns(rows, link, plan, written);
    if (!days.empty()) rows.drop(days);
  });
}

flow::ChangePlan change_plan(const Step& step, std::string action) {
  flow::ChangePlan plan{
      .table = table_of(step, "lookup/schema", "lookup/table"), .key = key_tests_of(step), .action = std::move(action)};
  if (plan.key.empty()) step.xml.unsupported("it has no key");
  for (const Element& value : step.xml.list("lookup/value")) {
    const std::string column = value.text("name");
    plan.values.push_back({column, flow::quote_name(value.text("rename", column))});
    if (!value.flag("update", true) || step.xml.flag("update_bypassed")) plan.only_inserted.push_back(column);
  }
  return plan;
}

flow::OperatorPtr translate_insert_update(Step& step) {
  step.error_code = "ISU001";
  return flow::make_table_changer(link_of(step), change_plan(step, "'upsert'"));
}

flow::OperatorPtr translate_update(Step& step) {
  step.error_code = "UPD001";
  flow::ChangePlan plan = change_plan(step, "'update'");
  plan.refuses_missing = !step.xml.flag("error_ignored") && !step.xml.flag("skip_lookup");
  plan.found_field = step.xml.text("ignore_flag_field");
  return flow::make_table_changer(link_of(step), std::move(plan));
}

flow::OperatorPtr translate_delete(Step& step) {
  step.error_code = "DEL001";
  return flow::make_table_changer(link_of(step), change_plan(step, "'delete'"));
}

flow::OperatorPtr translate_synchronize(Step& step) {
  step.error_code = "SUYNC001";
  step.xml.refuse_flag("tablename_in_field", "a table named in a field");
  const std::string order = converted(field_in(step.xml, "operation_order_field"), ValueType::String);
  std::string action = "case";
  for (const char* word : {"insert", "update", "delete"}) {
    action +=
        fmt::format(" when {} = {} then '{}'", order, flow::quote_text(step.text(std::string("order_") + word)), word);
  }
  flow::ChangePlan plan = change_plan(step, action + " end");
  plan.refuses_missing = step.xml.flag("perform_lookup");
  return flow::make_table_changer(link_of(step), std::move(plan));
}

const StepKinds kTableWriting{
    {"TableOutput", translate_table_output, Input::Needed,
     "Generated keys together with truncation, ignored errors or several tables"},
    {"PGBulkLoader", translate_bulk_loader, Input::Needed, "Another database than the connection's"},
    {"InsertUpdate", translate_insert_update},
    {"Update", translate_update},
    {"Delete", translate_delete},
    {"SynchronizeAfterMerge", translate_synchronize, Input::Needed, "A table named in a field"}};

}  // namespace
}  // namespace etl::kettle
