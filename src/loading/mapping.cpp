#include "loading/mapping.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace etl::data {
namespace {

using From = ColumnRule::From;

bool same_name(std::string_view a, std::string_view b) { return to_lower(a) == to_lower(b); }

class Mapper {
 public:
  Mapper(const LoadPlan& plan, const Table& table, const Parameters& parameters, const std::optional<DateSpan>& dates)
      : plan_(plan), given_(plan.mapping), table_(table), parameters_(parameters), dates_(dates) {}

  Mapping map(const std::vector<std::string>& names) {
    add_constants();
    const std::vector<std::string> fields = !given_.columns.empty() ? given_.columns
                                            : !names.empty()        ? renamed(names)
                                                                    : in_table_order();
    for (std::size_t i = 0; i < fields.size(); ++i) add_field(fields[i], i);
    if (std::ranges::count(fields, "") == std::ssize(fields)) fail("no field goes to a column of {}", table_.name);
    if (!given_.flag.empty() && !flag_) fail("\"flag\" names {}, but no field is called that", shown(given_.flag));
    add_date();
    for (const auto& [column, value] : given_.defaults) rule_of(column, "defaults").fallback = expanded(value);
    for (const auto& [column, codes] : given_.translate) rule_of(column, "translate").codes = codes;
    return finish(fields.size());
  }

 private:
  Value expanded(const Value& value) const { return value ? Value(parameters_.expand(*value)) : value; }

  ColumnRule& add(std::string_view column, From from) {
    const std::size_t position = table_.position(column);
    if (is_history_column(position)) fail("column {} is kept by the history itself and cannot be loaded", column);
    const auto [entry, added] = rules_.try_emplace(position, ColumnRule{table_.columns[position], from});
    if (!added) fail("column {} is given a value twice", column);
    return entry->second;
  }

  bool is_history_column(std::size_t position) const {
    const std::string& name = table_.columns[position].name;
    return plan_.mode == Mode::History &&
           (same_name(name, plan_.history.start_column) || same_name(name, plan_.history.end_column));
  }

  void add_constants() {
    for (const auto& [column, value] : given_.values) add(column, From::Constant).fallback = expanded(value);
    if (!given_.file_column.empty()) add(given_.file_column, From::Origin);
  }

  std::vector<std::string> renamed(std::vector<std::string> names) const {
    const std::vector<std::string> original = names;
    for (const auto& [name, column] : given_.rename) {
      const auto found = std::ranges::find(original, to_lower(name), to_lower);
      if (found == original.end())
        fail("\"rename\": the input has no field {}{}", shown(name), suggestion(name, original));
      names[found - original.begin()] = column;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool skipped = names[i].empty() && !original[i].empty();
      if (skipped || find_field(table_.columns, names[i]) || is_flag(names[i])) continue;
      const std::string hint = suggestion(names[i], field_names(table_.columns));
      fail("field {} is called {}, but table {} has no such column{}", i + 1, shown(names[i]), table_.name,
           !hint.empty() ? hint : R"(; see "rename", "columns", "skip_rows" and "delimiter")");
    }
    return names;
  }

  std::vector<std::string> in_table_order() const {
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const std::string& name = table_.columns[i].name;
      if (!rules_.contains(i) && !is_history_column(i) && !same_name(name, given_.date_column)) fields.push_back(name);
    }
    if (!given_.flag.empty() && !find_field(table_.columns, given_.flag)) fields.push_back(given_.flag);
    return fields;
  }

  bool is_flag(std::string_view name) const { return !name.empty() && same_name(name, given_.flag); }

  void add_field(const std::string& name, std::size_t source) {
    if (is_flag(name)) {
      flag_ = {.field = {kActionColumn, {.length = 1}, false}, .source = source};
      flag_->veto = [](std::string_view action) -> Value {
        if (action.find_first_of("IUDiud") == 0) return std::nullopt;
        return shown(action) + " is not I, U or D";
      };
      if (!find_field(table_.columns, name)) return;
    }
    if (!name.empty()) add(name, From::Field).source = source;
  }

  // A row of another date would escape the removal that precedes a rerun, and be doubled.
  void add_date() {
    if (given_.date_column.empty()) return;
    const std::size_t position = table_.position(date_field(table_, given_.date_column).name);
    if (!rules_.contains(position)) add(given_.date_column, From::Constant).fallback = dates_->last.iso();
    ColumnRule& rule = rules_.at(position);
    if (rule.from == From::Constant && rule.fallback == dates_->last.iso()) return;
    if (plan_.mode != Mode::Append && plan_.mode != Mode::Snapshot) return;
    rule.field.nullable = false;
    rule.veto = [dates = *dates_](std::string_view text) -> Value {
      const auto date = text.size() >= 10 ? Date::try_parse(text.substr(0, 10)) : std::nullopt;
      if (date && *date >= dates.first && *date <= dates.last) return std::nullopt;
      return fmt::format("{} is not of the business date, {}", shown(text), dates.text());
    };
  }

  ColumnRule& rule_of(const std::string& column, std::string_view option) {
    if (is_flag(column)) return *flag_;
    const auto found = rules_.find(table_.position(column));
    if (found == rules_.end() || found->second.from != From::Field) {
      fail("\"{}\" names column {}, which no field goes to", option, column);
    }
    return found->second;
  }

  Mapping finish(std::size_t width) {
    Mapping mapping{.width = width, .flagged = flag_.has_value()};
    std::set<std::size_t> keys;
    for (const std::string& name : plan_.key) {
      const std::size_t position = table_.position(name);
      if (!rules_.contains(position)) fail("\"key\" names column {}, which is not loaded", name);
      if (keys.insert(position).second) mapping.keys.push_back(table_.columns[position]);
    }
    for (auto& [position, rule] : rules_) {
      // A row that only deletes needs nothing but its key.
      rule.field.nullable = !keys.contains(position) && (rule.field.nullable || mapping.flagged);
      mapping.columns.push_back(rule.field);
      if (!keys.contains(position) && rule.from == From::Field) mapping.compared.push_back(rule.field);
      mapping.rules.push_back(std::move(rule));
    }
    if (flag_) mapping.rules.push_back(std::move(*flag_));
    return mapping;
  }

  const LoadPlan& plan_;
  const MappingPlan& given_;
  const Table& table_;
  const Parameters& parameters_;
  const std::optional<DateSpan>& dates_;
  std::map<std::size_t, ColumnRule> rules_;  // by position in the table
  std::optional<ColumnRule> flag_;
};

}  // namespace

Mapping map_columns(const LoadPlan& plan, const Table& table, const std::vector<std::string>& names,
                    const Parameters& parameters, const std::optional<DateSpan>& dates) {
  return Mapper(plan, table, parameters, dates).map(names);
}

const Field& date_field(const Table& table, std::string_view column) {
  const Field& field = table.column(column);
  const Kind kind = field.type.kind;
  if ((kind != Kind::Date && kind != Kind::Timestamp && kind != Kind::Text && kind != Kind::Other) ||
      misfit("2000-01-01", field.type)) {
    fail("column {} of {} is {}, which cannot hold a date as YYYY-MM-DD", field.name, table.name,
         type_name(field.type));
  }
  return field;
}

}  // namespace etl::data
