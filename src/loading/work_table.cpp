#include "loading/work_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/text.hpp"
#include "warehouse/hash_joins.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kMostHashes = std::size_t{1} << 21;
constexpr std::int64_t kManyRows = 10'000;

// Whether values that the database calls equal always have equal bytes.
bool compares_by_bytes(const Type& type, const Dialect& dialect) {
  if (type.kind == Kind::Text) return dialect.name == "postgresql" && !type.padded;
  return type.kind != Kind::Float && type.kind != Kind::Other && type.scale != kAnyScale;
}

// The columns of an index on the keys, with long texts cut to their start, as MariaDB limits an entry to 2,300 bytes.
std::string short_key(const Connection& connection, const Schema& keys) {
  constexpr std::size_t kMostColumns = 16;
  const auto count = std::min(keys.size(), kMostColumns);
  const auto room = static_cast<std::int64_t>(500 / count);
  std::vector<std::string> columns;
  for (const Field& key : std::span(keys).first(count)) {
    const bool text = key.type.kind == Kind::Text || key.type.kind == Kind::Binary;
    const bool cut = text && (key.type.length == 0 || key.type.length > room);
    columns.push_back(connection.quote(key.name) + (cut ? fmt::format("({})", room) : ""));
  }
  return join(columns, ", ");
}

}  // namespace

void run_on_work_table(Connection& connection, std::string_view pattern, const std::string& work,
                       const std::string& keys, const std::string& query) {
  if (pattern.empty()) return;
  connection.execute(
      fmt::format(fmt::runtime(pattern), fmt::arg("work", work), fmt::arg("keys", keys), fmt::arg("query", query)));
}

WorkTable::WorkTable(Connection& connection, const LoadPlan& plan, const Table& target, const Mapping& mapping,
                     const std::string& given_name, bool keeps_records)
    : connection_(connection),
      plan_(plan),
      mapping_(mapping),
      keeps_records_(keeps_records),
      temporary_(given_name.empty()) {
  for (const ColumnRule& rule : mapping.rules) {
    const bool is_key = find_field(mapping.keys, rule.field.name).has_value();
    // The same row in two files is still the same row.
    if (plan.distinct ? rule.from == ColumnRule::From::Field : is_key) hashed_.push_back(fields_.size());
    if (is_key && !compares_by_bytes(rule.field.type, connection.dialect())) may_repeat_ = true;
    fields_.push_back(rule.field);
  }
  fields_.push_back({"etl_row", decimal_type(kMaxNarrowDigits, 0)});
  // A hash, since a database may call texts equal that differ in letter case.
  if (plan.distinct) fields_.push_back({"etl_hash", {}});
  if (keeps_records) fields_.push_back({"etl_record", {}});
  for (std::size_t i = mapping.columns.size(); i < fields_.size(); ++i) {
    if (connection.dialect().unquoted_case == NameCase::Upper) fields_[i].name = to_upper(fields_[i].name);
  }
  identity_ = plan.distinct ? "etl_hash" : connection.name_list(mapping.keys);
  const bool merges = plan.mode == Mode::Upsert || plan.mode == Mode::History;
  unindexed_target_ = merges && joins_row_by_row(connection, target.sql, mapping.keys);
  may_sort_ = merges && temporary_ && !unindexed_target_ && !keeps_records && !plan.distinct &&
              connection.dialect().sorts_work &&
              std::ranges::none_of(mapping.keys, [](const Field& key) { return key.type.kind == Kind::Other; });
  if (unindexed_target_ || (plan.history.full && !connection.dialect().hash_joins)) {
    searched_ = identity_;
  } else if (keeps_records) {
    searched_ = "etl_row";
  }
  if (temporary_) {
    sql_ = connection.dialect().work_name;
    create(target);
    return;
  }
  const Table given = describe_table(connection, given_name);
  sql_ = given.sql;
  if (connection.has_rows(sql_)) fail("the work table {} is not empty; it must serve nothing else", given.name);
  for (Field& field : fields_) {
    if (given.column(field.name).type.kind != field.type.kind) {
      fail("column {} of the work table {} must be {}", field.name, given.name, type_name(field.type));
    }
    field = given.column(field.name);
  }
}

void WorkTable::run(std::string_view pattern, const std::string& keys, const std::string& query) {
  run_on_work_table(connection_, pattern, sql_, keys, query);
}

void WorkTable::create(const Table& target) {
  std::string columns = connection_.name_list(mapping_.columns, "t.");
  if (mapping_.flagged) columns += fmt::format(", CAST(NULL AS CHAR(1)) AS {}", kActionColumn);
  columns += ", CAST(NULL AS DECIMAL(18,0)) AS etl_row";
  if (plan_.distinct) columns += ", CAST(NULL AS CHAR(32)) AS etl_hash";
  if (keeps_records_) columns += fmt::format(", CAST(NULL AS {}) AS etl_record", connection_.dialect().record_cast);
  // The outer join gives the target's types without its NOT NULL.
  create_as(fmt::format(
      "SELECT {0} FROM (SELECT COUNT(*) AS n FROM {1} WHERE 1 = 0) one_row LEFT JOIN {1} t ON 1 = 0 WHERE 1 = 0",
      columns, target.sql));
}

void WorkTable::create_as(const std::string& query) {
  const Dialect& dialect = connection_.dialect();
  const bool keyed = !searched_.empty() && !dialect.create_keyed_work.empty();
  run(keyed ? dialect.create_keyed_work : dialect.create_work,
      searched_ == identity_ && !plan_.distinct ? short_key(connection_, mapping_.keys) : searched_, query);
}

void WorkTable::watch_for_repeats(std::uint64_t hash) {
  if (seen_.empty()) seen_.reserve(kMostHashes);
  may_repeat_ = seen_.size() == kMostHashes;
  if (!may_repeat_) seen_.push_back(hash);
}

void WorkTable::complete(Batch& batch, const std::function<std::string(std::size_t row)>& record) {
  const std::size_t own = mapping_.rules.size();
  batch.columns.resize(fields_.size());
  for (std::size_t i = own; i < fields_.size(); ++i) batch.columns[i].reset(fields_[i].type, batch.rows);
  if (may_sort_) disorder_.add(batch, hashed_);
  std::string identity;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    batch.columns[own].set_number(row, ++rows_);
    if (keeps_records_) batch.columns.back().set_bytes(row, record(row));
    if (may_repeat_ && !plan_.distinct) continue;
    identity.clear();
    for (const std::size_t i : hashed_) {
      const std::string_view value = batch.columns[i].is_null(row) ? std::string_view() : batch.columns[i].memory(row);
      const std::int32_t size = is_null(value) ? -1 : static_cast<std::int32_t>(value.size());
      identity.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
    }
    const XXH128_hash_t hash = XXH3_128bits(identity.data(), identity.size());
    if (plan_.distinct)
      batch.columns[own + 1].set_bytes(row, to_hex({reinterpret_cast<const char*>(&hash), sizeof hash}));
    if (!may_repeat_) watch_for_repeats(hash.low64);
  }
}

std::int64_t WorkTable::remove_duplicates() {
  const bool last_counts = plan_.duplicates == Duplicates::Last && !plan_.distinct;
  const std::string surplus = fmt::format(
      "SELECT etl_row FROM (SELECT etl_row, ROW_NUMBER() OVER (PARTITION BY {} ORDER BY etl_row{}) AS place FROM {}) "
      "ranked "
      "WHERE place > 1",
      identity_, last_counts ? " DESC" : "", sql_);
  if (plan_.duplicates != Duplicates::Fail) {
    return connection_.execute(fmt::format("DELETE FROM {} WHERE etl_row IN ({})", sql_, surplus));
  }
  const Value repeat = connection_.value(fmt::format("SELECT MIN(etl_row) FROM ({}) surplus", surplus));
  if (!repeat) return 0;
  std::vector<std::string> key;
  for (const Row& row :
       connection_.rows(fmt::format("SELECT {} FROM {} WHERE etl_row = {}", identity_, sql_, *repeat))) {
    for (const Value& value : row) key.push_back(shown(value.value_or("")));
  }
  fail(R"(the input has the key {} more than once, and "duplicates" is "fail")", join(key, ", "));
}

void WorkTable::sort() {
  const std::string unsorted = std::exchange(sql_, sql_ + "_sorted");
  create_as(fmt::format("SELECT * FROM {} ORDER BY {}", unsorted, identity_));
  run_on_work_table(connection_, connection_.dialect().drop_work, unsorted);
}

std::int64_t WorkTable::settle() {
  std::ranges::sort(seen_);
  may_repeat_ = may_repeat_ || std::ranges::adjacent_find(seen_) != seen_.end();
  seen_ = std::vector<std::uint64_t>();
  if (rows_ >= kManyRows) run(connection_.dialect().room_for_work, "");
  if (may_repeat_) duplicates_ = remove_duplicates();
  if (disorder_.worth_sorting()) sort();
  if (temporary_ && !searched_.empty()) run(connection_.dialect().index_work, searched_);
  if (temporary_) run(connection_.dialect().analyze_work, identity_ + (keeps_records_ ? ", etl_row" : ""));
  return duplicates_;
}

std::int64_t WorkTable::count_kept(const RowRange& range) {
  if (range.whole && !mapping_.flagged) return rows_ - duplicates_;
  return connection_.count(fmt::format("SELECT COUNT(*) FROM {} etl_s WHERE {}{}", sql_, range.condition(),
                                       mapping_.flagged ? " AND etl_action NOT IN ('D', 'd')" : ""));
}

std::string WorkTable::record(std::int64_t row) {
  return connection_.value(fmt::format("SELECT etl_record FROM {} WHERE etl_row = {}", sql_, row)).value();
}

void WorkTable::drop() { run(temporary_ ? connection_.dialect().drop_work : "DELETE FROM {work}", ""); }

}  // namespace etl::data
