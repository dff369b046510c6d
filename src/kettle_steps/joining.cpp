// Steps that bring two streams together.

#include <algorithm>

#include "kettle_steps/condition.hpp"

namespace etl::kettle {
namespace {

// Takes these fields of a side, each under a free name made from the given one.
Json taking(const Rows& rows, const Schema& side, const std::vector<std::pair<std::size_t, std::string>>& fields) {
  Schema wanted = rows.fields();
  Json taken = Json::array();
  for (const auto& [position, name] : fields) {
    add_field(wanted, {.name = name});
    taken.push_back(flow::quote_name(wanted.back().name) + " = " + reference(side, position));
  }
  return taken;
}

Json taking_all(const Rows& rows, const Schema& side) {
  std::vector<std::pair<std::size_t, std::string>> fields;
  fields.reserve(side.size());
  for (const Field& field : side) fields.emplace_back(fields.size(), field.name);
  return taking(rows, side, fields);
}

const Schema& side_fields(const Step& step, const Rows& rows, std::size_t side) {
  const Schema& fields = rows.binding().sides[side];
  if (fields.empty()) fail("the step \"{}\" can give it no rows", step.sides[side]);
  return fields;
}

void merge_join(const Step& step, const Rows& rows, std::size_t index, std::string_view type, const Texts& left,
                const Texts& right) {
  if (left.size() != right.size()) fail("its two lists of keys differ in length");
  const Schema& side = side_fields(step, rows, index);
  Texts own;
  Texts other;
  bool ascending = true;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const Field key = rows.field(left[i]);
    const std::size_t position = position_in(side, right[i]);
    own.push_back(key_beside(key, side[position], rows.at(left[i])));
    other.push_back(key_beside(key, side[position], reference(side, position)));
    ascending &= !style_of(key).descending;
  }
  if (left.empty()) own = other = {"1"};
  rows.link(on_side(rows, index,
                    {{"join", type},
                     {"on", own},
                     {"equals", other},
                     {"nulls_match", true},
                     {"sorted", ascending},
                     {"take", taking_all(rows, side)}}));
}

std::string_view join_type(const Element& xml) {
  return std::array{"inner", "left", "right",
                    "full"}[xml.choice("join_type", {"INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"})];
}

// Only the chosen steps are read.
void require_just(const Step& step, const Texts& chosen) {
  for (const std::string& source : chosen) require_source(step, source, "one of its inputs");
  for (const std::string& source : step.sources) {
    if (std::ranges::count(chosen, source) == 0)
      step.xml.unsupported(fmt::format("a hop from \"{}\", which is not one of its inputs", source));
  }
}

OperatorPtr translate_merge_join(Step& step) {
  step.sides = {step.xml.text("step2")};
  require_just(step, {step.xml.text("step1"), step.sides[0]});
  return chain([&step, type = join_type(step.xml)](const Rows& rows) {
    merge_join(step, rows, 0, type, names_in(step.xml, "keys_1/key", ""), names_in(step.xml, "keys_2/key", ""));
  });
}

OperatorPtr translate_multiway_join(Step& step) {
  Texts inputs;
  for (int i = 0; step.xml.has(fmt::format("step{}", i)); ++i)
    inputs.push_back(step.xml.text(fmt::format("step{}", i)));
  std::vector<Texts> keys;
  for (const std::string& list : names_in(step.xml, "keys/key", "")) {
    keys.emplace_back();
    for (const std::string_view name : split(list, ',')) keys.back().emplace_back(trim(name));
  }
  if (inputs.empty() || keys.size() != inputs.size()) fail("not every input has its keys");
  const std::string_view type = join_type(step.xml);
  if (type != "inner" && inputs.size() > 2) step.xml.unsupported("an outer join of more than two inputs");
  require_just(step, inputs);
  step.sides.assign(inputs.begin() + 1, inputs.end());
  return chain([&step, keys, type](const Rows& rows) {
    for (std::size_t i = 1; i < keys.size(); ++i) merge_join(step, rows, i - 1, type, keys[0], keys[i]);
  });
}

OperatorPtr translate_cross_join(Step& step) {
  const Element condition = step.xml.child("compare/condition");
  check_condition(step, condition);
  step.sides = step.sources;
  const auto main = std::ranges::find(step.sides, step.xml.text("main"));
  if (!step.sides.empty()) step.sides.erase(main == step.sides.end() ? step.sides.begin() : main);
  return chain([&step, condition](const Rows& rows) {
    for (std::size_t i = 0; i < step.sides.size(); ++i)
      rows.link(on_side(rows, i, {{"join", "cross"}, {"take", taking_all(rows, side_fields(step, rows, i))}}));
    if (condition.has("leftvalue") || condition.child("conditions/condition"))
      rows.link(Json{{"filter", condition_expression(rows, condition)}});
  });
}

OperatorPtr translate_stream_lookup(Step& step) {
  step.sides = {step.xml.text("from")};
  require_source(step, step.sides[0], "the lookup");
  if (!step.xml.child("lookup/key")) step.xml.unsupported("a lookup with no key");
  return chain([&step](const Rows& rows) {
    const Schema& side = side_fields(step, rows, 0);
    Texts own;
    Texts other;
    for (const Element& key : step.xml.list("lookup/key")) {
      const std::size_t position = position_in(side, key.text("field"));
      const ValueType type = value_type(side[position]);
      const std::string value = rows.at(key.text("name"));
      own.push_back(type == ValueType::String ? present(unformatted_text(value)) : converted(value, type));
      other.push_back(present(converted(reference(side, position), type)));
    }
    std::vector<std::pair<std::size_t, std::string>> fields;
    Schema wanted = rows.fields();
    Json defaults = Json::object();
    for (const Element& value : step.xml.list("lookup/value")) {
      const auto& [position, name] =
          fields.emplace_back(position_in(side, value.text("name")), value.text("rename", value.text("name")));
      add_field(wanted, {.name = name});
      const ValueType type = value_type(side[position]);
      const Field plain = make_field(name, type, {.mask = is_moment(type) ? "M/d/yy h:mm a" : ""});
      std::string scratch;
      std::string spelt;
      try {
        if (value.has("default"))
          defaults[wanted.back().name] = flow::cell_text(
              Parser(plain).convert(step.variables->expand(value, "default"), scratch), plain.type, spelt);
      } catch (const flow::RowError& error) {
        // Kettle goes on with NULL.
        step.log(Level::Basic, fmt::format("the default of {} is not used: {}", name, error.what()));
      }
    }
    if (fields.empty()) return;
    rows.link(Json{{"lookup", taking(rows, side, fields)},
                   {"on", own},
                   {"equals", other},
                   {"nulls_match", true},
                   {"duplicates", "last"},
                   {"defaults", defaults}});
  });
}

OperatorPtr translate_merge_rows(Step& step) {
  step.sides = {step.xml.text("reference")};
  require_just(step, {step.sides[0], step.xml.text("compare")});
  if (step.variables->is_on("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL"))
    step.xml.unsupported("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL");
  return chain([&step](const Rows& rows) {
    const Schema& reference_fields = side_fields(step, rows, 0);
    bool ascending = true;
    const auto keys = [&](std::string_view list) {
      Texts expressions;
      for (const std::string& name : names_in(step.xml, list, "")) {
        const Style style = style_of(reference_fields[position_in(reference_fields, name)]);
        ascending &= !style.descending;
        expressions.push_back(key_of(flow::quote_name(name), style.ignore_case));
      }
      if (expressions.empty()) expressions.emplace_back("1");
      return expressions;
    };
    Json native{{"compare", free_name(rows, step.xml.text("flag_field"))}, {"on", keys("keys/key")}};
    native["sorted"] = ascending;
    native["values"] = keys("values/value");
    rows.link(native);
  });
}

// Passes its input on, and then each of its sides.
class InTurn : public flow::Operator {
 public:
  Schema bind(flow::Binding& binding) override {
    for (const Schema& side : binding.sides) {
      const auto type = [](const Field& field) {
        return std::pair(field.type.kind, field.type.kind == data::Kind::Decimal ? field.type.scale : 0);
      };
      if (!side.empty() && !std::ranges::equal(side, binding.input, {}, type, type))
        fail("its inputs differ in their fields");
    }
    sides_ = binding.sides.size();
    return binding.input;
  }
  void finish(flow::Port& port) override {
    for (std::size_t side = 0; side < sides_; ++side) {
      for (std::size_t i = 0; i < port.side(side).size(); ++i) port.emit(port.side(side).at(i));
    }
  }

 private:
  std::size_t sides_ = 0;
};

OperatorPtr in_turn(Step& step, const Texts& inputs) {
  require_just(step, inputs);
  if (!inputs.empty()) step.sides.assign(inputs.begin() + 1, inputs.end());
  return std::make_unique<InTurn>();
}

OperatorPtr translate_append(Step& step) {
  return in_turn(step, {step.xml.text("head_name"), step.xml.text("tail_name")});
}
OperatorPtr translate_priorities(Step& step) { return in_turn(step, names_in(step.xml, "steps/step")); }

const StepKinds kJoining{
    {"MergeJoin", translate_merge_join},
    {"MultiwayMergeJoin", translate_multiway_join, Input::Needed, "An outer join of more than two inputs"},
    {"JoinRows", translate_cross_join},
    {"StreamLookup", translate_stream_lookup},
    {"MergeRows", translate_merge_rows},
    {"Append", translate_append},
    {"PrioritizeStreams", translate_priorities}};

}  // namespace
}  // namespace etl::kettle
