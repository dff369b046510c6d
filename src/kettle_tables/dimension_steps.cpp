// Dimension lookup/update and combination lookup/update.

#include "kettle_tables/step_link.hpp"

namespace etl::kettle {
namespace {

using flow::DimensionPlan;

DimensionPlan numbered_table(const Step& step, flow::KeyTest::Is is) {
  const Element returned = step.xml.child("fields/return");
  DimensionPlan plan{.table = table_of(step), .id_column = returned.text("name"), .sequence = step.text("sequence")};
  plan.id_field = returned.text("rename", plan.id_column);
  if (plan.id_column.empty()) step.xml.unsupported("it names no technical key");
  for (const Element& key : step.xml.list("fields/key"))
    plan.key.push_back({key.text("lookup"), is, field_in(key, "name")});
  plan.numbering =
      static_cast<DimensionPlan::Numbering>(returned.choice("creation_method", {"tablemax", "autoinc", "sequence"}));
  if (!returned.has("creation_method") && !plan.sequence.empty()) plan.numbering = DimensionPlan::Numbering::Sequence;
  std::string scratch;
  plan.now = flow::cell_text(Cell::of_number(step.run.started), flow::kTimestamp, scratch);
  return plan;
}

// Returns the types that the looked-up fields are to have.
std::vector<ValueType> read_dimension_fields(const Step& step, DimensionPlan& plan) {
  std::vector<ValueType> types;
  for (const Element& field : step.xml.list("fields/field")) {
    const std::string column = field.text("lookup");
    if (!plan.updates) {
      if (column.empty()) continue;
      plan.taken.push_back({column, field.text("name", column)});
      types.push_back(find_type(field.word("update")));
      continue;
    }
    // Old files have Y for an update in place.
    const std::size_t change = field.choice("update", {"Insert", "Update", "Punch through", "DateInsertedOrUpdated",
                                                       "DateInserted", "DateUpdated", "LastVersion", "Y", "N"});
    constexpr std::size_t kOldYes = 7;
    plan.attributes.push_back({column, field_in(field, "name"),
                               static_cast<DimensionPlan::Change>(change < kOldYes    ? change
                                                                  : change == kOldYes ? 1
                                                                                      : 0)});
  }
  return types;
}

flow::OperatorPtr translate_dimension(Step& step) {
  const flow::Link link = link_of(step);
  const Element& xml = step.xml;
  DimensionPlan plan = numbered_table(step, flow::KeyTest::Is::Equal);
  plan.updates = xml.flag("update");
  plan.has_unknown_row = true;
  plan.start_column = xml.text("fields/date/from");
  plan.end_column = xml.text("fields/date/to");
  plan.version_column = plan.updates ? xml.text("fields/return/version") : "";
  if (plan.start_column.empty() || plan.end_column.empty()) xml.unsupported("it names no date range");
  plan.earliest = fmt::format("{:04}-01-01 00:00:00", xml.integer("min_year", 1900));
  plan.latest = fmt::format("{:04}-12-31 23:59:59.999", xml.integer("max_year", 2199));
  const std::string now = fmt::format("cast('{}' as timestamp)", plan.now);
  plan.moment = xml.has("fields/date/name") ? converted(field_in(xml, "fields/date/name"), ValueType::Timestamp) : now;
  if (xml.flag("use_start_date_alternative")) {
    const std::array<std::string, 5> starts{"", plan.moment, now, "cast(null as timestamp)",
                                            field_in(xml, "start_date_field_name")};
    plan.start =
        starts[xml.choice("start_date_alternative", {"none", "sysdate", "trans_start", "null", "column_value"})];
  }
  const std::vector<ValueType> types = read_dimension_fields(step, plan);
  return chain([=](const Rows& rows) {
    const std::size_t first = rows.fields().size() + 1;
    rows.link(flow::make_dimension(link, plan));
    for (std::size_t i = 0; i < types.size(); ++i) convert_field(rows, first + i, types[i]);
  });
}

flow::OperatorPtr translate_combination(Step& step) {
  step.error_code = "CBL001";
  const flow::Link link = link_of(step);
  step.xml.refuse_flag("crc", "a hash code column");
  DimensionPlan plan = numbered_table(step, flow::KeyTest::Is::Same);
  if (step.xml.has("last_update_field")) {
    plan.attributes.push_back({step.xml.text("last_update_field"), "", DimensionPlan::Change::StampInsert});
  }
  return chain([=, &step](const Rows& rows) {
    std::vector<std::size_t> keys;
    for (const Element& key : step.xml.list("fields/key")) keys.push_back(rows.position(key.text("name")));
    rows.link(flow::make_dimension(link, plan));
    if (step.xml.flag("replace")) rows.drop(keys);
  });
}

const StepKinds kDimensionSteps{{"DimensionLookup", translate_dimension},
                                {"CombinationLookup", translate_combination, Input::Needed, "A hash code column"}};

}  // namespace
}  // namespace etl::kettle
