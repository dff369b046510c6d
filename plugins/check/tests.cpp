#include "tests.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantities.hpp"
#include "base/text.hpp"
#include "host/user_sql.hpp"
#include "mapping/mapping.hpp"
#include "rows/values.hpp"
#include "warehouse/date_span.hpp"
#include "warehouse/hash_joins.hpp"
#include "warehouse/sql_text.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// The rows that a test looks at.
struct Subject {
  Connection& connection;
  Table table;
  std::string rows;  // as a derived table called t

  Schema columns(const std::vector<std::string>& names) const {
    Schema found;
    for (const std::string& name : names) found.push_back(table.column(name));
    return found;
  }
  std::string each(const Schema& fields, std::string_view test, std::string_view between) const {
    std::vector<std::string> tests;
    for (const Field& field : fields) tests.push_back(fmt::format("t.{} {}", connection.quote(field.name), test));
    return join(tests, between);
  }
  // Passes if the query, which lists offenders, gives nothing.
  Finding expect_none(const std::string& query, const std::string& complaint) const {
    const std::int64_t count = connection.count(fmt::format("SELECT COUNT(*) FROM ({}) offenders", query));
    if (count == 0) return {true, fmt::format("{} has no {}", table.name, complaint)};
    std::vector<std::string> example;
    TextRows some;
    // Giving up a statement would end PostgreSQL's transaction, and take MariaDB a second connection.
    const std::string_view dialect = connection.dialect().name;
    const bool limited = dialect == "postgresql" || dialect == "mariadb";
    const auto cursor = connection.stream(limited ? fmt::format("SELECT * FROM ({}) offenders LIMIT 1", query) : query);
    for (std::size_t i = 0; (i > 0 || cursor->next(some)) && i < some.width; ++i) {
      example.push_back(is_null(some.at(0, i)) ? "NULL" : shown(some.at(0, i)));
    }
    return {false, fmt::format("{} has {} {}, such as {}", table.name, count, complaint, join(example, ", "))};
  }
};

using TableTest = std::function<Finding(const StepContext&, const Subject&)>;

std::vector<std::string> read_names(const ObjectReader& reader, std::string_view key) {
  std::vector<std::string> names = reader.texts(key);
  if (names.empty()) reader.reject(key, "must name a column");
  return names;
}

double read_amount(const ObjectReader& reader, std::string_view key, double fallback) {
  const Json* given = reader.find(key);
  if (given != nullptr && (!given->is_number() || *given < 0)) reader.reject(key, "must be a number, not below 0");
  return given != nullptr ? given->get<double>() : fallback;
}

std::optional<double> as_double(const Value& text) { return text ? parse_real(*text) : std::nullopt; }

TableTest row_count(const ObjectReader& entry) {
  const ObjectReader limits(*entry.find("rows"), entry.where("rows"), {"min", "max"});
  if (!limits.has("min") && !limits.has("max")) entry.reject("rows", R"(needs "min" or "max")");
  const std::int64_t least = limits.integer("min", 0, 0, INT64_MAX);
  const std::int64_t most = limits.integer("max", INT64_MAX, least, INT64_MAX);
  return [=](const StepContext& /*context*/, const Subject& subject) -> Finding {
    const std::int64_t count = subject.connection.count("SELECT COUNT(*) FROM " + subject.rows);
    const std::string found = fmt::format("{} has {}", subject.table.name, counted(count, "row"));
    if (count < least) return {false, fmt::format("{}, fewer than {}", found, least)};
    return {count <= most, count <= most ? found : fmt::format("{}, more than {}", found, most)};
  };
}

TableTest unique(const ObjectReader& entry) {
  return [names = read_names(entry, "unique")](const StepContext& /*context*/, const Subject& subject) {
    const Schema fields = subject.columns(names);
    return subject.expect_none(
        fmt::format("SELECT {0} FROM {1} WHERE {2} GROUP BY {0} HAVING COUNT(*) > 1",
                    subject.connection.name_list(fields), subject.rows, subject.each(fields, "IS NOT NULL", " AND ")),
        "repeated values of " + join(names, ", "));
  };
}

TableTest not_null(const ObjectReader& entry) {
  return [names = read_names(entry, "not_null")](const StepContext& /*context*/, const Subject& subject) {
    return subject.expect_none(
        fmt::format("SELECT * FROM {} WHERE {}", subject.rows, subject.each(subject.columns(names), "IS NULL", " OR ")),
        "rows with NULL in " + join(names, " or "));
  };
}

TableTest references(const ObjectReader& entry) {
  const ObjectReader link(*entry.find("references"), entry.where("references"), {"columns", "table", "to"});
  const std::vector<std::string> names = read_names(link, "columns");
  const std::vector<std::string> theirs = link.has("to") ? link.texts("to") : names;
  if (theirs.size() != names.size()) link.reject("to", "must name as many columns as \"columns\"");
  return [=, name = link.required_text("table")](const StepContext& context, const Subject& subject) {
    Connection& connection = subject.connection;
    const Table parent = describe_table(connection, context.parameters.expand(name));
    context.witness.wrote({.rows = {.reads = {context.witness.table(context.parameters.expand(name))}}});
    const Schema fields = subject.columns(names);
    Schema keys;
    std::vector<std::string> match;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      keys.push_back(parent.column(theirs[i]));
      match.push_back(fmt::format("p.{} = t.{}", connection.quote(keys[i].name), connection.quote(fields[i].name)));
    }
    Finding finding;
    const auto look = [&] {
      finding = subject.expect_none(
          fmt::format("SELECT {} FROM {} LEFT JOIN {} p ON {} WHERE p.{} IS NULL AND {}",
                      connection.name_list(fields, "t."), subject.rows, parent.sql, join(match, " AND "),
                      connection.quote(keys[0].name), subject.each(fields, "IS NOT NULL", " AND ")),
          fmt::format("rows whose {} is not in {}", join(names, ", "), parent.name));
    };
    joins_row_by_row(connection, parent.sql, keys) ? with_hash_joins(connection, look) : look();
    return finding;
  };
}

// Earlier days with no rows are left out of the average, so that a new table or a weekend does not drag it down.
TableTest deviation(const ObjectReader& entry) {
  const ObjectReader rule(*entry.find("deviation"), entry.where("deviation"),
                          {"date_column", "measure", "days", "percent"});
  if (!rule.has("percent")) rule.reject("percent", "is required: how far the day may be from the average");
  return [column = rule.required_text("date_column"), measure = rule.text("measure", "COUNT(*)"),
          days = rule.small_integer("days", 7, 1, 366),
          percent = read_amount(rule, "percent", 0)](const StepContext& context, const Subject& subject) -> Finding {
    Connection& connection = subject.connection;
    const std::string select = render_single("SELECT COUNT(*), " + measure, connection, context.parameters);
    double today = 0;
    double sum = 0;
    int found = 0;
    for (int back = 0; back <= days; ++back) {
      const DateSpan day{context.date() - back, context.date() - back};
      const Row row = connection
                          .rows(fmt::format("{} FROM {} WHERE {}", select, subject.rows,
                                            day.condition(connection.quote(subject.table.column(column).name))))
                          .at(0);
      if (row.at(1) && !as_double(row[1])) fail("{} gives {}, which is not a number", measure, shown(*row[1]));
      (back == 0 ? today : sum) += as_double(row[1]).value_or(0);
      if (back > 0 && row[0] != "0") ++found;
    }
    const std::string text = fmt::format("{} of {} is {:.12g}", measure, subject.table.name, today);
    if (found == 0) return {true, text + ", with no earlier day to compare"};
    const double average = sum / found;
    return {100 * std::abs(today - average) <= percent * std::abs(average),
            fmt::format("{} against an average of {:.12g} over {}; {}% is allowed", text, average,
                        counted(found, "day"), percent)};
  };
}

// Decimals are compared digit by digit. A sum of binary numbers depends on its order, so its last digits do not count.
bool same_total(const Value& a, const Value& b, double tolerance, bool binary) {
  const auto x = as_double(a);
  const auto y = as_double(b);
  if (a == b || !x || !y) return a == b;
  if (const auto digits = split_decimal(*a); digits && digits == split_decimal(*b)) return true;
  if (tolerance == 0 && (!binary || (parse_integer(*a) && parse_integer(*b)))) return false;
  return std::abs(*x - *y) <= tolerance + 1e-13 * std::abs(*x);
}

Test equal(const ObjectReader& entry) {
  const std::vector<std::string> queries = entry.texts("equal");
  if (queries.size() != 2) entry.reject("equal", "must be a list of two queries");
  for (const std::string& query : queries) const UserSql checked(query, entry.where("equal"));
  return [queries, tolerance = read_amount(entry, "tolerance", 0)](const StepContext& context) -> Finding {
    Connection& connection = context.warehouse();
    bool binary = connection.dialect().loose_types;
    std::array<Row, 2> totals;
    std::array<std::vector<std::string>, 2> texts;
    for (std::size_t side = 0; side < 2; ++side) {
      const auto cursor = connection.stream(render_single(queries[side], connection, context.parameters));
      context.witness.ran(queries[side]);
      TextRows rows;
      if (!cursor->next(rows) || rows.size() != 1) fail("{} must give one row of totals", shown(queries[side]));
      for (std::size_t i = 0; i < rows.width; ++i) {
        totals[side].push_back(is_null(rows.at(0, i)) ? Value() : Value(rows.at(0, i)));
        texts[side].push_back(escape_bytes(totals[side].back().value_or("NULL")));
        binary = binary || cursor->columns()[i].type.kind == Kind::Float;
      }
    }
    const bool same = std::ranges::equal(
        totals[0], totals[1], [&](const Value& a, const Value& b) { return same_total(a, b, tolerance, binary); });
    return {same, fmt::format("the totals are {} and {}", join(texts[0], "|"), join(texts[1], "|"))};
  };
}

}  // namespace

Test read_test(const ObjectReader& entry, const std::string& default_table) {
  if (std::ranges::count_if(kTestKinds, [&](std::string_view kind) { return entry.has(kind); }) != 1) {
    fail("{}: needs exactly one of: {}", entry.where(), join({kTestKinds.begin(), kTestKinds.end()}, ", "));
  }
  for (const std::string_view key : {"table", "where", "tolerance"}) {
    if (entry.has(key) && entry.has("equal") != (key == "tolerance"))
      entry.reject(key, "has no meaning for this check");
  }
  if (entry.has("equal")) return equal(entry);
  const std::string table = entry.text("table", default_table);
  if (table.empty()) entry.reject("table", "is required");
  const TableTest test = entry.has("rows")         ? row_count(entry)
                         : entry.has("unique")     ? unique(entry)
                         : entry.has("not_null")   ? not_null(entry)
                         : entry.has("references") ? references(entry)
                                                   : deviation(entry);
  return [=, where = entry.text("where", "1 = 1")](const StepContext& context) {
    Connection& connection = context.warehouse();
    Subject subject{connection, describe_table(connection, context.parameters.expand(table))};
    subject.rows = fmt::format("(SELECT * FROM {} WHERE {}) t", subject.table.sql,
                               render_single(where, connection, context.parameters));
    context.witness.wrote({.rows = {.reads = {context.witness.table(context.parameters.expand(table))}}});
    return test(context, subject);
  };
}

}  // namespace etl::data
