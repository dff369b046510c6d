// The steps that run statements, procedures and sequences.

#include <algorithm>

#include "base/files.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "kettle_tables/step_link.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::kettle {
namespace {

using When = flow::StatementPlan::When;

flow::StatementPlan statement_plan(const Step& step) {
  flow::StatementPlan plan;
  for (const auto& [count, tag] : {std::pair{"updated", "update_field"},
                                   {"inserted", "insert_field"},
                                   {"deleted", "delete_field"},
                                   {"read", "read_field"}}) {
    if (step.xml.has(tag)) plan.count_fields.emplace_back(count, step.xml.text(tag));
  }
  return plan;
}

// Kettle puts an argument's text where any ? stands, even inside quotes, and users build names and clauses so.
std::string with_texts(std::string_view sql, const flow::Row& texts, const std::vector<bool>& quoted,
                       data::Connection& connection) {
  const std::vector<std::string_view> parts = split(sql, '?');
  if (parts.size() != texts.size() + 1)
    fail("the SQL has {} ? for {}", parts.size() - 1, counted(std::ssize(texts), "argument"));
  std::string composed(parts[0]);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    // Inside a literal, the text stays text.
    const bool in_literal = std::ranges::count(composed, '\'') % 2 == 1;
    if (!texts[i]) {
      composed += "null";
    } else if (in_literal) {
      composed += data::escape_text(*texts[i], '\'', data::syntax_of(connection));
    } else {
      composed += quoted[i] ? connection.literal(*texts[i]) : *texts[i];
    }
    composed += parts[i + 1];
  }
  return composed;
}

flow::OperatorPtr translate_exec_sql(Step& step) {
  step.error_code = "ExecSQL001";
  const flow::Link link = link_of(step);
  const Element& xml = step.xml;
  flow::StatementPlan plan = statement_plan(step);
  plan.sql = xml.flag("replace_variables") ? step.text("sql") : xml.text("sql");
  plan.single = xml.flag("single_statement");
  if (!xml.flag("execute_each_row")) {
    plan.when = When::First;
    plan.gives_one_row = true;
    return flow::make_statements(link, std::move(plan));
  }
  plan.when = When::EachRow;
  if (step.sources.empty()) return nullptr;
  std::vector<std::string> names;
  for (const Element& argument : xml.list("arguments/argument")) names.push_back(argument.text("name"));
  return chain([=, bound = xml.flag("set_params"), quotes = xml.flag("quoteString")](const Rows& rows) {
    flow::StatementPlan each = plan;
    std::vector<bool> quoted;
    for (const std::string& name : names) {
      each.arguments.push_back(bound ? rows.at(name) : converted(rows.at(name), ValueType::String));
      quoted.push_back(quotes && value_type(rows.field(name)) == ValueType::String);
    }
    if (!bound && !names.empty()) {
      each.compose = [sql = plan.sql, quoted](data::Connection& connection, const flow::Row& texts) {
        return with_texts(sql, texts, quoted, connection);
      };
    }
    rows.link(flow::make_statements(link, std::move(each)));
  });
}

flow::OperatorPtr translate_exec_sql_row(Step& step) {
  step.error_code = "ExecSQLRow001";
  const flow::Link link = link_of(step);
  flow::StatementPlan plan = statement_plan(step);
  plan.when = When::EachRow;
  plan.single = step.xml.flag("sendOneStatement", true);
  plan.arguments = {converted(field_in(step.xml, "sql_field"), ValueType::String)};
  plan.compose = [&step, link, from_file = step.xml.flag("sqlFromfile")](data::Connection& /*connection*/,
                                                                         const flow::Row& texts) {
    if (!texts[0]) throw flow::RowError("the row has no SQL", "null");
    std::string sql = from_file ? saved_text(read_file(step.run.site.path(*texts[0])), *texts[0]) : *texts[0];
    constexpr std::size_t kMostNoted = 100;
    if (step.run.context.session.trail.statements.size() < kMostNoted) link.note_statement(sql);
    return sql;
  };
  return flow::make_statements(link, std::move(plan));
}

flow::OperatorPtr translate_procedure(Step& step) {
  step.error_code = "DBP001";
  flow::CallPlan plan{.procedure = step.text("procedure")};
  if (plan.procedure.empty()) step.xml.unsupported("it names no procedure");
  const auto field = [](const Element& element) {
    Field made = make_field(element.text("name"), read_type(element));
    if (made.type.kind == data::Kind::Timestamp) made.type = flow::kTimestamp;
    return made;
  };
  if (step.xml.has("result/name")) plan.result = field(step.xml.child("result"));
  for (const Element& argument : step.xml.list("lookup/arg")) {
    const std::size_t direction = argument.choice("direction", {"IN", "OUT", "INOUT"});
    plan.arguments.push_back({direction == 1 ? "" : field_in(argument, "name")});
    if (direction > 0) plan.arguments.back().out = field(argument);
  }
  return flow::make_procedure_call(link_of(step), std::move(plan));
}

flow::OperatorPtr translate_database_sequence(Step& step) {
  return flow::make_database_sequence(link_of(step), table_of(step, "schema", "seqname"), step.xml.text("valuename"));
}

const StepKinds kSqlSteps{{"ExecSQL", translate_exec_sql, Input::Optional},
                          {"ExecSQLRow", translate_exec_sql_row},
                          {"DBProc", translate_procedure, Input::Optional},
                          {"SequenceFromDatabase", translate_database_sequence}};

}  // namespace
}  // namespace etl::kettle
