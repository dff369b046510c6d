#include "kettle_steps/totals.hpp"

namespace etl::kettle {
namespace {

// The aggregates that are just a native total of the subject.
const std::map<std::string_view, std::string_view> kPlainTotals{{"SUM", "sum"},
                                                                {"MIN", "min"},
                                                                {"MAX", "max"},
                                                                {"FIRST", "first"},
                                                                {"LAST", "last"},
                                                                {"FIRST_INCL_NULL", "first_value"},
                                                                {"COUNT_ALL", "count"},
                                                                {"LAST_INCL_NULL", "last_value"},
                                                                {"STD_DEV", "stddev_pop"},
                                                                {"STD_DEV_SAMPLE", "stddev"},
                                                                {"MEDIAN", "median"},
                                                                {"COUNT_DISTINCT", "count_distinct"}};

}  // namespace

ValueType aggregate_type(std::string_view code, ValueType subject) {
  if (code.starts_with("COUNT")) return ValueType::Integer;
  if (code.starts_with("CONCAT")) return ValueType::String;
  if (code.starts_with("STD_DEV") || code.starts_with("PERCENTILE") || code == "MEDIAN") return ValueType::Number;
  if (code == "CUM_AVG" && subject == ValueType::Integer) return ValueType::Number;
  const bool adds = code == "SUM" || code == "AVERAGE" || code.starts_with("CUM_");
  return adds && !is_numeric(subject) ? ValueType::Number : subject;
}

bool Totals::knows(std::string_view code) {
  return kPlainTotals.contains(code) || code == "AVERAGE" || code == "COUNT_ANY" || code == "CONCAT_COMMA" ||
         code == "CONCAT_STRING" || code == "PERCENTILE" || code == "PERCENTILE_NEAREST_RANK";
}

std::string Totals::group_by(std::size_t position) {
  const Field& field = rows_.fields()[position];
  const std::string name = fmt::format("\"key {}\"", keys_.size());
  const bool is_text = value_type(field) == ValueType::String;
  // A group in memory is found by a hash, for which case always counts.
  const bool folded = is_text && adjacent_ && style_of(field).ignore_case;
  const std::string value = rows_.at(position);
  keys_.push_back(name + " = " + (folded ? key_of(value) : is_text ? present(value) : value));
  return folded ? native(fmt::format("last_value({})", value)) : name;
}

std::string Totals::native(const std::string& total) {
  const std::string name = fmt::format("\"total {}\"", totals_.size());
  totals_.push_back(name + " = " + total);
  return name;
}

std::string Totals::aggregate(std::string_view code, const std::string& subject, ValueType type,
                              const std::string& setting) {
  const ValueType result = aggregate_type(code, type);
  const bool keeps_nulls = code.ends_with("INCL_NULL");
  std::string value = type == ValueType::String && !keeps_nulls ? present(subject) : subject;
  if (result != type && !code.starts_with("COUNT")) value = converted(value, result);
  const auto of = [&](std::string_view function, const std::string& more = {}) {
    return native(fmt::format("{}({}{})", function, value, more));
  };
  std::string total;
  if (code == "COUNT_ANY") {
    total = native("count()");
  } else if (code == "AVERAGE") {
    const std::string sum = converted(of("sum"), result);
    total = fmt::format("kettle_divide({}, {})", sum, converted(fmt::format("nullif({}, 0)", of("count")), result));
  } else if (code.starts_with("CONCAT")) {
    total = fmt::format("coalesce({}, '')", of("list", ", " + quote_text(code == "CONCAT_COMMA" ? ", " : setting)));
  } else if (code.starts_with("PERCENTILE")) {
    std::string scratch;
    const double share =
        Parser(make_field("the percentile", ValueType::Number)).convert(trim(setting), scratch).real() / 100;
    total = of("percentile", fmt::format(", {:.15f}, '{}'", share, code == "PERCENTILE" ? "exclusive" : "nearest"));
  } else {
    total = of(kPlainTotals.at(code));
  }
  // Of one value it is not a number.
  if (code == "STD_DEV_SAMPLE")
    total = fmt::format("if({} = 1, kettle_sqrt(cast('-1' as float)), {})", of("count"), total);
  if (code == "MIN" && step_.variables->is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"))
    total = fmt::format("if({} = {}, {}, null)", of("count"), native("count()"), total);
  if (is_numeric(result) && step_.variables->is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO"))
    total = fmt::format("coalesce({}, 0)", total);
  return converted(total, result);
}

void Totals::give(const Field& field, const std::string& value) {
  add_field(fields_, field);
  values_.push_back(value);
}

void Totals::link(Json options) {
  if (totals_.empty()) native("count()");
  options.update(Json{{"group", keys_}, {"totals", totals_}, {"adjacent", adjacent_}});
  rows_.link(options);
  rows_.select(values_, fields_);
}

}  // namespace etl::kettle
