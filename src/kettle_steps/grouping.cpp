// Steps that make one row of many, or many of one.

#include <algorithm>

#include "kettle_steps/running.hpp"
#include "kettle_steps/totals.hpp"

namespace etl::kettle {
namespace {

// Appends a cumulative aggregate to the rows, and returns the expression for it.
std::string cumulative(const Rows& rows, const Texts& keys, std::string_view code, const std::string& subject,
                       ValueType type) {
  const auto running = [&](const std::string& value) {
    add_running_total(rows, keys, make_field("so far", type), value);
    return rows.at(rows.fields().size() - 1);
  };
  const std::string sum = running(subject);
  return code == "CUM_SUM"
             ? sum
             : fmt::format("kettle_divide({}, {})", sum, running(fmt::format("if({}, null, 1)", is_null(subject))));
}

void group_rows(const Step& step, const Rows& rows, bool adjacent) {
  const Texts keys = names_in(step.xml, "group/field");
  const bool all_rows = adjacent && step.xml.flag("all_rows");
  Totals totals(step, rows, adjacent);
  for (std::size_t i = 0; all_rows && i < rows.fields().size(); ++i) totals.give(rows.fields()[i], rows.at(i));
  for (const std::string& key : keys) {
    const std::string value = totals.group_by(rows.position(key));
    if (!all_rows) totals.give(rows.field(key), value);
  }
  for (const Element& each : step.xml.list("fields/field")) {
    const std::string code = to_upper(each.word("type"));
    const Field subject = code == "COUNT_ANY" ? make_field({}, ValueType::Integer) : rows.field(each.text("subject"));
    const std::string value = subject.name.empty() ? "1" : rows.at(subject.name);
    const ValueType type = aggregate_type(code, value_type(subject));

    Field field = make_field(each.text("aggregate"), type);
    // Those that pick one of the values keep its style.
    if (code.starts_with("M") && code != "MEDIAN") field.style = subject.style;
    if (code.starts_with("FIRST") || code.starts_with("LAST")) field.style = subject.style;
    if (code.starts_with("CUM_")) {
      totals.give(field, all_rows ? cumulative(rows, keys, code, value, type) : constant(field, ""));
    } else {
      totals.give(field,
                  totals.aggregate(code, value, value_type(subject), step.variables->expand(each, "valuefield")));
    }
  }
  if (all_rows && step.xml.flag("add_linenr") && step.xml.has("linenr_fieldname"))
    totals.give(make_field(step.xml.text("linenr_fieldname"), ValueType::Integer),
                cumulative(rows, keys, "CUM_SUM", "1", ValueType::Integer));
  totals.link({{"keep_rows", all_rows}, {"empty_row", step.xml.flag("give_back_row") && !all_rows}});
}

OperatorPtr translate_group(Step& step) {
  const bool adjacent = same_name(step.xml.word("type"), "GroupBy");
  for (const Element& each : step.xml.list("fields/field")) {
    const std::string code = to_upper(each.word("type"));
    if (!Totals::knows(code) && !(adjacent && (code == "CUM_SUM" || code == "CUM_AVG")))
      each.unsupported("the aggregate " + code);
  }
  return chain([&step, adjacent](const Rows& rows) { group_rows(step, rows, adjacent); });
}

// The step that Group by replaced: one row for all.
OperatorPtr translate_aggregate(Step& step) {
  static const std::map<std::string, std::string_view> kCodes{{"SUM", "SUM"},
                                                              {"AVERAGE", "AVERAGE"},
                                                              {"COUNT", "COUNT_ALL"},
                                                              {"MIN", "MIN"},
                                                              {"MAX", "MAX"},
                                                              {"FIRST", "FIRST"},
                                                              {"LAST", "LAST"},
                                                              {"FIRST_NULL", "FIRST_INCL_NULL"},
                                                              {"LAST_NULL", "LAST_INCL_NULL"}};
  for (const Element& each : step.xml.list("fields/field")) {
    if (!kCodes.contains(to_upper(each.word("type")))) each.unsupported("the aggregate " + each.word("type"));
  }
  return chain([&step](const Rows& rows) {
    Totals totals(step, rows, true);
    for (const Element& each : step.xml.list("fields/field")) {
      const std::string_view code = kCodes.at(to_upper(each.word("type")));
      const Field subject = rows.field(each.text("name"));
      const ValueType type =
          code == "SUM" || code == "AVERAGE" || code == "COUNT_ALL" ? ValueType::Number : value_type(subject);
      const ValueType given = code == "COUNT_ALL" ? value_type(subject) : type;
      totals.give(make_field(each.text("rename", subject.name), type),
                  converted(totals.aggregate(code, converted(rows.at(subject.name), given), given), type));
    }
    totals.link({{"empty_row", true}});
  });
}

std::string denormalised(Totals& totals, const Rows& rows, const std::string& key, const Element& target,
                         const Field& field) {
  const std::string code = to_upper(target.word("target_aggregation_type", "-"));
  const ValueType type = value_type(field);
  const Field source = rows.field(target.text("field_name"));
  const std::string wanted = fmt::format("{} = {}", key, quote_text(target.text("key_value")));
  if (code == "COUNT_ALL") return converted(totals.native(fmt::format("count(if({}, 1, null))", wanted)), type);
  const Style style = is_moment(type) && value_type(source) == ValueType::String ? style_of(field) : style_of(source);
  const std::string value = fmt::format("if({}, {}, null)", wanted, converted(rows.at(source.name), type, style));
  if (code == "CONCAT_COMMA") return totals.native(fmt::format("list({}, ',')", value));
  if (code != "-") return totals.aggregate(code, converted(value, type), type);
  // The last row with the key wins, even if its value is NULL.
  const std::string blank = totals.native(fmt::format("last(if({}, {} is null, null))", wanted, rows.at(source.name)));
  return converted(fmt::format("if({}, null, {})", blank, totals.native(fmt::format("last({})", value))), type);
}

OperatorPtr translate_denormaliser(Step& step) {
  const std::vector<Element> targets = step.xml.list("fields/field");
  for (const Element& target : targets) {
    target.choice("target_aggregation_type", {"-", "SUM", "AVERAGE", "MIN", "MAX", "COUNT_ALL", "CONCAT_COMMA"});
    read_style(target, read_type(target, "target_type"));
  }
  return chain([&step, targets](const Rows& rows) {
    Totals totals(step, rows, true);
    Texts used = names_in(step.xml, "fields/field", "field_name");
    used.push_back(step.xml.text("key_field"));
    const std::vector<std::size_t> gone = positions_of(rows, used);
    for (const std::string& name : names_in(step.xml, "group/field")) totals.group_by(rows.position(name));
    for (std::size_t i = 0; i < rows.fields().size(); ++i) {
      if (std::ranges::count(gone, i) == 0)
        totals.give(rows.fields()[i], totals.native(fmt::format("last_value({})", rows.at(i))));
    }
    for (const Element& target : targets) {
      ValueType type = read_type(target, "target_type");
      if (type == ValueType::None) type = value_type(rows.field(target.text("field_name")));
      const Style style = read_style(target, type);
      Field field = make_field(target.text("target_name"), type, style);
      const std::string value =
          denormalised(totals, rows, present(unformatted_text(rows.at(used.back()))), target, field);
      field.style = plain_style(type, style.length, style.precision);
      totals.give(field, value);
    }
    totals.link({{"empty_row", false}});
  });
}

OperatorPtr translate_normaliser(Step& step) {
  return chain([&step](const Rows& rows) {
    Texts labels;
    Json cases = Json::array();
    Schema targets;
    for (const Element& each : step.xml.list("fields/field")) {
      const auto label = std::ranges::find(labels, each.text("value")) - labels.begin();
      if (label == std::ssize(labels))
        cases.push_back({{"label", labels.emplace_back(each.text("value"))}, {"values", Json::array()}});
      // A new field has the type and the style of the first that goes into it.
      if (!data::find_field(targets, each.text("norm")))
        targets.emplace_back(rows.field(each.text("name"))).name = each.text("norm");
      const std::size_t target = position_in(targets, each.text("norm"));
      cases[label]["values"].push_back(
          fmt::format("\"value {}\" = {}", target, converted(rows.at(each.text("name")), value_type(targets[target]))));
    }
    const std::vector<std::size_t> gone = positions_of(rows, names_in(step.xml, "fields/field"));
    Schema wanted;
    Texts values;
    for (std::size_t i = 0; i < rows.fields().size(); ++i) {
      if (std::ranges::count(gone, i) > 0) continue;
      wanted.push_back(rows.fields()[i]);
      values.push_back(rows.at(i));
    }
    rows.link(Json{{"unpivot", cases}, {"label", "the label"}, {"keep", values}});
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = rows.at(i);
    add_field(wanted, make_field(step.xml.text("typefield"), ValueType::String));
    values.emplace_back("\"the label\"");
    for (std::size_t i = 0; i < targets.size(); ++i) {
      add_field(wanted, targets[i]);
      values.push_back(converted(fmt::format("\"value {}\"", i), value_type(targets[i])));
    }
    rows.select(values, wanted);
  });
}

// Each so many rows become one, which has the other fields of the last.
OperatorPtr translate_flattener(Step& step) {
  const Texts targets = names_in(step.xml, "fields/field");
  if (targets.empty()) step.xml.unsupported("no field to flatten into");
  return chain([&step, targets](const Rows& rows) {
    const std::size_t source = rows.position(step.xml.text("field_name"));
    const std::size_t width = rows.fields().size();
    const std::string number = rows.at(add_row_number(rows, {}));
    Totals totals(step, rows, true);
    totals.group_by(
        rows.add(make_field("group", ValueType::Integer), fmt::format("div({} - 1, {})", number, targets.size())));
    for (std::size_t i = 0; i < width; ++i) {
      if (i != source) totals.give(rows.fields()[i], totals.native(fmt::format("last_value({})", rows.at(i))));
    }
    Field field = rows.fields()[source];
    for (std::size_t i = 0; i < targets.size(); ++i) {
      field.name = targets[i];
      const std::string value =
          fmt::format("last(if(({} - 1) % {} = {}, {}, null))", number, targets.size(), i, rows.at(source));
      totals.give(field, converted(totals.native(value), value_type(field)));
    }
    totals.link({{"empty_row", false}});
  });
}

const StepKinds kGrouping{{"GroupBy", translate_group},           {"MemoryGroupBy", translate_group},
                          {"AggregateRows", translate_aggregate}, {"Denormaliser", translate_denormaliser},
                          {"Normaliser", translate_normaliser},   {"Flattener", translate_flattener},
                          {"Flatterner", translate_flattener}};

}  // namespace
}  // namespace etl::kettle
