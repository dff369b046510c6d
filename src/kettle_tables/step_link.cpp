#include "kettle_tables/step_link.hpp"

#include <algorithm>

#include "masks/digits.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

using data::Kind;
using data::Type;

// The name under which the session knows it. Two definitions of one database share a connection, and so a transaction.
std::string connection_name(Step& step) {
  std::string name = step.text("connection");
  if (name.empty()) step.xml.unsupported("it names no connection");
  if (step.checking()) return name;
  FoundConnection found = step.run.site.connection(step.xml, name, *step.variables);
  if (found.in_home) return found.name;
  static std::map<std::string, std::string> names;
  const ConnectionSettings& settings = found.settings;
  const auto [entry, added] =
      names.try_emplace(settings.odbc + '\n' + settings.user + '\n' + settings.embedded_file.native(),
                        fmt::format("{} ({})", found.name, names.size() + 1));
  step.run.context.session.databases.define(entry->second, std::move(found.settings));
  return entry->second;
}

// Says once that a column's values are changed.
class RoundingNotice {
 public:
  RoundingNotice(const Step& step, const Field& column) : step_(&step), column_(column) {}

  void operator()() {
    if (std::exchange(given_, true)) return;
    step_->log(Level::Minimal, fmt::format("values are rounded to fit column {}, which is {}", column_.name,
                                           data::type_name(column_.type)));
  }

 private:
  const Step* step_;
  Field column_;
  bool given_ = false;
};

flow::Speller rounding_number(flow::Speller exact, int scale, RoundingNotice notice) {
  return [exact = std::move(exact), scale, notice](const Cell& cell, std::string& scratch) mutable {
    const std::string_view text = exact(cell, scratch);
    const std::size_t point = text.find('.');
    masks::Digits digits;
    if (point == std::string_view::npos || std::cmp_less_equal(text.size() - point - 1, scale) ||
        !digits.set_text(text))
      return text;
    digits.drop_trailing_zeros();
    if (digits.count > digits.point + scale) notice();
    digits.round(digits.point + scale, 1);
    digits.to_text(scratch);
    return std::string_view(scratch);
  };
}

flow::Speller cutting_moment(const Type& column, RoundingNotice notice) {
  const std::int64_t unit =
      column.kind == Kind::Date ? data::kMicrosPerDay : data::kPowersOfTen[data::kMicroDigits - column.scale];
  return [column, unit, notice](const Cell& cell, std::string& scratch) mutable {
    const std::int64_t extra = (cell.number % unit + unit) % unit;
    if (extra != 0) notice();
    std::int64_t value = cell.number - extra;
    if (column.kind == Kind::Date) value /= unit;
    if (column.kind == Kind::Time) value = (value % data::kMicrosPerDay + data::kMicrosPerDay) % data::kMicrosPerDay;
    return flow::cell_text(Cell::of_number(value), column, scratch);
  };
}

flow::Speller kettle_speller(const Step& step, const Field& from, const Field& column) {
  const Kind kind = from.type.kind;
  const Type& to = column.type;
  if (kind == Kind::Text && !step.variables->is_on("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL")) {
    return
        [](const Cell& cell, std::string& /*scratch*/) { return cell.bytes.empty() ? std::string_view() : cell.bytes; };
  }
  if (kind == Kind::Boolean && to.kind == Kind::Text) {
    return [](const Cell& cell, std::string& /*scratch*/) { return std::string_view(cell.number != 0 ? "Y" : "N"); };
  }
  if (kind == Kind::Timestamp && (to.kind == Kind::Date || to.kind == Kind::Time || to.kind == Kind::Timestamp)) {
    return cutting_moment(to, {step, column});
  }
  flow::Speller exact = flow::exact_speller(from, column);
  if (!from.type.is_number() || !to.is_number()) return exact;
  if (to.kind == Kind::Float) {
    return [type = from.type, to](const Cell& cell, std::string& scratch) {
      const double real = flow::real_value(cell, type);
      return flow::cell_text(Cell::of_real(to.bits == 32 ? static_cast<float>(real) : real), to, scratch);
    };
  }
  if (kind == Kind::Integer || to.scale == data::kAnyScale) return exact;
  return rounding_number(std::move(exact), to.scale, {step, column});
}

void retype_as_kettle(Field& field) {
  Type& type = field.type;
  if (type.kind == Kind::Decimal && type.scale == 0) type = flow::kInteger;
  if (type.kind == Kind::Other && type.scale == data::kMicroDigits) type = {.kind = Kind::Timestamp, .padded = true};
  if (type.kind == Kind::Text && type.length > 0)
    field.style = plain_style(ValueType::String, static_cast<int>(type.length));
}

}  // namespace

flow::Link link_of(Step& step) {
  step.one_copy_suffices = true;
  return {&step.run.context, connection_name(step),
          [&step](const Field& from, const Field& column) { return kettle_speller(step, from, column); },
          retype_as_kettle};
}

std::string table_of(const Step& step, std::string_view schema, std::string_view table) {
  const auto unquoted = [&](std::string_view tag) {
    std::string name(trimmed(step.text(tag), Trim::Both));
    const bool bracketed = name.size() > 2 && (name.front() == '`' || name.front() == '[');
    if (bracketed) std::ranges::replace_if(name, [](char c) { return c == '`' || c == '[' || c == ']'; }, '"');
    return name;
  };
  if (!step.xml.has(table)) step.xml.unsupported("it names no table");
  const std::string owner = unquoted(schema);
  return owner.empty() ? unquoted(table) : owner + "." + unquoted(table);
}

std::string field_in(const Element& element, std::string_view tag) { return flow::quote_name(element.text(tag)); }

std::vector<flow::KeyTest> key_tests_of(const Step& step) {
  std::vector<flow::KeyTest> tests;
  for (const Element& key : step.xml.list("lookup/key")) {
    const std::size_t is = key.choice(
        "condition", {"=", "= ~NULL", "<>", "<", "<=", ">", ">=", "LIKE", "BETWEEN", "IS NULL", "IS NOT NULL"});
    tests.push_back(
        {key.text("field"), static_cast<flow::KeyTest::Is>(is), field_in(key, "name"), field_in(key, "name2")});
  }
  return tests;
}

void convert_field(const Rows& rows, std::size_t position, ValueType type) {
  if (type == ValueType::None || rows.fields()[position].type.kind == flow_type(type).kind) return;
  rows.set(position, converted(rows.at(position), type));
  rows.fields()[position].style = plain_style(type);
}

}  // namespace etl::kettle
