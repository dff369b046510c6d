#include "flow_tables/table_key.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl::flow {
namespace {

using Is = KeyTest::Is;

constexpr std::array<std::string_view, 11> kTestWords{"=",  "=",    "<>",      "<",       "<=",         ">",
                                                      ">=", "LIKE", "BETWEEN", "IS NULL", "IS NOT NULL"};
// Oracle takes no longer list; SQLite takes 500 parts of a union.
constexpr std::size_t kKeysInList = 1000;
constexpr std::size_t kKeysInChain = 100;

bool equal_only_if_same_text(const Type& type, const data::Dialect& dialect) {
  if (type.kind == Kind::Text) return dialect.name == "postgresql";
  return type.kind != Kind::Float && type.kind != Kind::Other;
}

KeyTest parse_key_test(std::string_view text) {
  text = trim(text);
  const std::size_t name_end = text.starts_with('"') ? text.find('"', 1) + 1 : text.find_first_of(" \t=<>");
  const std::string name(text.substr(0, name_end));
  const std::string_view rest = trim(text.substr(name.size()));
  if (rest.empty()) return {parse_field(name).name, Is::Equal, name};
  for (const Is is : {Is::Unequal, Is::AtMost, Is::AtLeast, Is::Less, Is::Greater, Is::Equal, Is::Like}) {
    const std::string_view word = kTestWords[static_cast<std::size_t>(is)];
    if (to_upper(rest).starts_with(word))
      return {parse_field(name).name, is, Expression(rest.substr(word.size())).text()};
  }
  fail(R"({} must look like "id", "id = customer" or "start_date <= day")", data::shown(text));
}

Row part_of(const data::TextRows& rows, std::size_t row, std::size_t first, std::size_t count) {
  Row part(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (const std::string_view text = rows.at(row, first + i); !data::is_null(text)) part[i].emplace(text);
  }
  return part;
}

}  // namespace

std::vector<KeyTest> read_key_tests(const ObjectReader& options, std::string_view key) {
  std::vector<KeyTest> tests;
  for (const std::string& text : options.texts(key)) {
    try {
      tests.push_back(parse_key_test(text));
    } catch (const Error& error) {
      options.reject(key, fmt::format("is wrong: {}", error.what()));
    }
  }
  if (tests.empty()) options.reject(key, "is required: the columns by which a row is found");
  return tests;
}

std::string shown_key(const Row& key) {
  std::vector<std::string> parts;
  for (const Value& value : key) parts.push_back(value ? data::shown(*value) : "NULL");
  return join(parts, ", ");
}

struct TableKey::Search {
  Connection& connection;
  std::span<const Row* const> keys;
  std::size_t width;
  std::string columns;  // after a comma
  const std::string& order;
  std::vector<std::vector<Row>> found;
};

TableKey::TableKey(const Binding& binding, const Link& link, const data::Table& table,
                   const std::vector<KeyTest>& tests)
    : table_(table.sql), tests_(tests), by_equality_(!tests.empty()) {
  for (KeyTest& test : tests_) {
    Field column = table.column(test.column);
    test.column = column.name;
    by_equality_ = by_equality_ && test.is <= Is::Same;
    exact_ = exact_ && equal_only_if_same_text(column.type, link.reading().dialect());
    // A bound is not fitted to the column: 10:30 is later than its date.
    if (test.is > Is::Same && column.type.is_number()) column.type = kDecimal;
    if (test.is > Is::Same && column.type.kind == Kind::Timestamp) column.type = kTimestamp;
    if (test.is == Is::Like) column.type = kText;
    // No front end may round a key, which would then find another's row.
    const Link spelling = column.type.kind < Kind::Text ? Link{link.context, link.name} : link;
    if (test.is < Is::Null) operands_.add(binding, spelling, test.value, &column);
    if (test.is == Is::Between) operands_.add(binding, spelling, test.upper, &column);
  }
  exact_ = exact_ && by_equality_;
}

std::vector<Row> TableKey::keys(const Chunk& chunk, Faults& faults) const {
  std::vector<Row> keys = operands_.rows(chunk, faults);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      Value& value = keys[row][i];
      try {
        if (value) value = comparable(*value, operands_.columns()[i].type);
        if (value && value->find('\0') != std::string::npos) throw RowError("a key cannot hold a NUL character");
      } catch (const RowError& error) {
        faults.add(row, error, operands_.columns()[i].name);
      }
    }
  }
  return keys;
}

std::string TableKey::where(Connection& connection, const Row& key) const {
  const std::vector<std::string> literals = operands_.literals(connection, key);
  std::string sql;
  std::size_t next = 0;
  for (const KeyTest& test : tests_) {
    sql.append(sql.empty() ? "" : " AND ").append(connection.quote(test.column)).append(" ");
    if (test.is == Is::Same && !key[next]) {
      sql += "IS NULL";
      ++next;
      continue;
    }
    sql += kTestWords[static_cast<std::size_t>(test.is)];
    if (test.is < Is::Null) sql.append(" ").append(literals[next++]);
    if (test.is == Is::Between) sql.append(" AND ").append(literals[next++]);
  }
  return sql.empty() ? "1 = 1" : sql;
}

std::optional<std::string> TableKey::likeness(const Row& key) const {
  if (exact_) return identity_of(key);
  if (!by_equality_) return std::nullopt;
  // Collations may ignore letter case, spaces and accents. Ideographs, which start with these bytes, have none.
  const auto may_fold = [](char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0xC0 && (byte < 0xE4 || byte > 0xE9);
  };
  std::string folded;
  for (const Value& value : key) {
    if (std::ranges::any_of(view_of(value), may_fold)) return std::nullopt;
    folded.append(to_lower(trim(view_of(value)))).push_back('\0');
  }
  return folded;
}

std::vector<std::vector<Row>> TableKey::find(Connection& connection, std::span<const Row* const> keys,
                                             const Schema& columns, const std::string& order) const {
  Search search{connection, keys, columns.size(), columns.empty() ? "" : ", " + connection.name_list(columns), order};
  search.found.resize(keys.size());
  std::vector<std::size_t> wanted(keys.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  const std::size_t step = exact_ && tests_.size() == 1 ? kKeysInList : kKeysInChain;
  for (std::size_t first = 0; first < wanted.size(); first += step) {
    const auto some = std::span(wanted).subspan(first, std::min(step, wanted.size() - first));
    exact_ ? find_by_text(search, some) : find_one_by_one(search, some);
  }
  return std::move(search.found);
}

// The rows come with their keys, which tell whose they are.
void TableKey::find_by_text(Search& search, std::span<const std::size_t> wanted) const {
  Connection& connection = search.connection;
  const Schema& key_columns = operands_.columns();
  std::unordered_multimap<std::string, std::size_t> askers;
  std::vector<std::string> listed;
  std::vector<std::string> choices;
  for (const std::size_t i : wanted) {
    const Row& key = *search.keys[i];
    askers.emplace(identity_of(key), i);
    if (key.size() == 1 && key[0]) {
      listed.push_back(sql_literal(connection, key[0], key_columns[0].type));
    } else {
      choices.push_back("(" + where(connection, key) + ")");
    }
  }
  if (!listed.empty()) choices.push_back(connection.name_list(key_columns) + " IN (" + join(listed, ", ") + ")");
  const auto cursor = connection.open(fmt::format("SELECT {}{} FROM {} WHERE {}{}{}", connection.name_list(key_columns),
                                                  search.columns, table_, join(choices, " OR "),
                                                  search.order.empty() ? "" : " ORDER BY ", search.order));
  for (data::TextRows rows; cursor->next(rows);) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Row key = part_of(rows, row, 0, key_columns.size());
      for (std::size_t i = 0; i < key.size(); ++i) {
        if (key[i]) key[i] = comparable(*key[i], key_columns[i].type);
      }
      for (auto [asker, end] = askers.equal_range(identity_of(key)); asker != end; ++asker) {
        search.found[asker->second].push_back(part_of(rows, row, key.size(), search.width));
      }
    }
  }
}

// Each key has its own part of a union, so that the database alone says what matches it.
void TableKey::find_one_by_one(Search& search, std::span<const std::size_t> wanted) const {
  const std::string rank = search.order.empty() ? "" : ", ROW_NUMBER() OVER (ORDER BY " + search.order + ")";
  std::string sql;
  for (const std::size_t i : wanted) {
    sql += fmt::format("{}SELECT {}{}{} FROM {} WHERE {}", sql.empty() ? "" : " UNION ALL ", i, search.columns, rank,
                       table_, where(search.connection, *search.keys[i]));
  }
  if (!rank.empty()) sql += fmt::format(" ORDER BY {}", search.width + 2);
  const auto cursor = search.connection.open(sql);
  for (data::TextRows rows; cursor->next(rows);) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      search.found[parse_integer(rows.at(row, 0)).value()].push_back(part_of(rows, row, 1, search.width));
    }
  }
}

}  // namespace etl::flow
