#include "flow_tables/dimension_table.hpp"

#include <unordered_map>

#include "base/text.hpp"

namespace etl::flow {
namespace {

using Change = DimensionPlan::Change;

// Of our own moments, a column keeps as much as it has room for.
Value cut_to_fit(std::string_view moment, const Type& type) {
  constexpr std::size_t kDateSize = 10;
  constexpr std::size_t kSecondsSize = 19;
  if (moment.empty()) return std::nullopt;
  if (type.kind == Kind::Date) return std::string(moment.substr(0, kDateSize));
  if (type.kind != Kind::Timestamp) return std::string(moment);
  return std::string(moment.substr(0, kSecondsSize + (type.scale > 0 ? type.scale + 1 : 0)));
}

std::int64_t micros_of(const std::string& moment) {
  std::string scratch;
  return result_cell(moment, {.kind = Kind::Timestamp, .scale = data::kMicroDigits, .padded = true}, scratch).number;
}

Value flag_value(bool value, const Type& type) {
  return type.kind == Kind::Text ? (value ? "Y" : "N") : (value ? "1" : "0");
}

}  // namespace

DimensionTable::DimensionTable(const Binding& binding, const Link& link, const DimensionPlan& plan,
                               const std::string& name)
    : plan_(plan), table_(changed_table(link, name)), key_(binding, link, table_, plan.key) {
  for (const DimensionPlan::Attribute& attribute : plan.attributes) {
    const Field& column = table_.column(attribute.column);
    if (attribute.change >= Change::StampBoth) {
      stamps_.emplace_back(column, attribute.change);
    } else {
      values_.add(binding, link, attribute.value, &column);
      changes_.push_back(attribute.change);
    }
  }
  for (const LookupPlan::Taken& taken : plan.taken) taken_.push_back(table_.column(taken.column));
  const auto append = [](Schema& to, const Schema& more) { to.insert(to.end(), more.begin(), more.end()); };
  fetched_ = {table_.column(plan.id_column)};
  inserted_ = key_.operands().columns();
  append(fetched_, values_.columns());
  append(inserted_, values_.columns());
  append(fetched_, taken_);
  start_at_ = fetched_.size();
  if (versioned()) {
    Schema span{table_.column(plan.start_column), table_.column(plan.end_column)};
    if (!plan.version_column.empty()) span.push_back(table_.column(plan.version_column));
    append(fetched_, span);
    append(inserted_, span);
    values_.add(binding, link, plan.moment, &span[0]);
    values_.add(binding, link, plan.start.empty() ? plan.moment : plan.start, &span[0]);
  }
  for (const auto& stamp : stamps_) inserted_.push_back(stamp.first);
  if (plan.numbering != DimensionPlan::Numbering::Database) inserted_.push_back(fetched_[0]);
}

Schema DimensionTable::written() const {
  Schema columns = key_.operands().written();
  const Schema values = values_.written();
  columns.insert(columns.end(), values.begin(), values.begin() + std::ssize(changes_));
  return columns;
}

void DimensionTable::prepare(Connection& connection) {
  const std::string id = connection.quote(fetched_[0].name);
  if (plan_.has_unknown_row &&
      connection.count(fmt::format("SELECT COUNT(*) FROM {} WHERE {} = 0", table_.sql, id)) == 0) {
    const bool numbered = !plan_.version_column.empty();
    connection.execute(fmt::format("INSERT INTO {} ({}{}) VALUES (0{})", table_.sql, id,
                                   numbered ? ", " + connection.quote(fetched_.back().name) : "",
                                   numbered ? ", 1" : ""));
  }
  last_id_ = connection.count(fmt::format("SELECT MAX({}) FROM {}", id, table_.sql));
}

void DimensionTable::apply(Connection& connection, RowSpan rows, const std::vector<Row>& keys,
                           const std::vector<Row>& values, bool updates, std::vector<Answer>& answers) {
  pending_.clear();
  std::unordered_map<std::string, std::size_t> places;
  std::vector<const Row*> distinct;
  std::vector<std::size_t> place_of;
  for (const std::uint32_t row : rows) {
    const auto [entry, added] = places.try_emplace(identity_of(keys[row]), distinct.size());
    if (added) distinct.push_back(&keys[row]);
    place_of.push_back(entry->second);
  }
  std::vector<Versions> known = key_.find(connection, distinct, fetched_);
  const std::int64_t last_id = last_id_;
  try {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Versions& versions = known[place_of[i]];
      Answer& answer = answers[rows[i]] = {};
      Row* version = version_at(versions, values[rows[i]]);
      if (updates) answer.outcome = change(connection, keys[rows[i]], values[rows[i]], versions, version);
      if (version == nullptr) continue;
      answer.id = parse_integer(view_of((*version)[0])).value_or(0);
      answer.taken.assign(version->begin() + std::ssize(changes_) + 1,
                          version->begin() + static_cast<std::ptrdiff_t>(start_at_));
      answer.found = true;
    }
    flush(connection);
  } catch (const data::RefusedError&) {
    last_id_ = last_id;
    throw;
  }
}

Row* DimensionTable::version_at(Versions& versions, const Row& values) const {
  if (!versioned()) return versions.empty() ? nullptr : &versions[0];
  const std::int64_t moment = micros_of(*values[changes_.size()]);
  for (Row& version : versions) {
    const Value& start = version[start_at_];
    const Value& end = version[start_at_ + 1];
    if ((!start || micros_of(*start) <= moment) && (!end || moment < micros_of(*end))) return &version;
  }
  return nullptr;
}

DimensionTable::Outcome DimensionTable::change(Connection& connection, const Row& key, const Row& values,
                                               Versions& versions, Row*& version) {
  if (version == nullptr) {
    version = &add_version(connection, key, values, versions, nullptr);
    return Outcome::Inserted;
  }
  std::array<bool, 3> differs{};
  for (std::size_t i = 0; i < changes_.size(); ++i) {
    if (!same_value((*version)[i + 1], values[i], fetched_[i + 1].type))
      differs[static_cast<std::size_t>(changes_[i])] = true;
  }
  const auto [new_version, in_place, everywhere] = differs;
  if (new_version) {
    version = &add_version(connection, key, values, versions, version);
  } else if (in_place) {
    const auto count = std::ssize(changes_);
    std::copy_n(values.begin(), count, version->begin() + 1);
    update(connection, {fetched_.begin() + 1, fetched_.begin() + 1 + count}, {values.begin(), values.begin() + count},
           false, by_id(connection, *version));
  }
  if (everywhere) {
    Schema columns;
    Row set;
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      if (changes_[i] != Change::AllVersions) continue;
      columns.push_back(fetched_[i + 1]);
      set.push_back(values[i]);
      for (Row& each : versions) each[i + 1] = values[i];
    }
    update(connection, std::move(columns), std::move(set), false, key_.where(connection, key));
  }
  return new_version ? Outcome::Inserted : in_place || everywhere ? Outcome::Updated : Outcome::Unchanged;
}

Row& DimensionTable::add_version(Connection& connection, const Row& key, const Row& values, Versions& versions,
                                 Row* ended) {
  Row version(fetched_.size());
  std::copy_n(values.begin(), changes_.size(), version.begin() + 1);
  Row row = key;
  bool is_latest = true;
  row.insert(row.end(), values.begin(), values.begin() + std::ssize(changes_));
  if (versioned()) {
    const Value& start = values[changes_.size() + 1];
    version[start_at_] =
        ended != nullptr || !plan_.start.empty() ? start : cut_to_fit(plan_.earliest, fetched_[start_at_].type);
    version[start_at_ + 1] = cut_to_fit(plan_.latest, fetched_[start_at_ + 1].type);
    // A row that comes late must not overlap the versions around it.
    const std::int64_t moment = micros_of(*values[changes_.size()]);
    for (const Row& other : versions) {
      const Value& from = other[start_at_];
      const Value& to = other[start_at_ + 1];
      if (from && micros_of(*from) > moment && (is_latest || micros_of(*from) < micros_of(*version[start_at_ + 1]))) {
        version[start_at_ + 1] = from;
        is_latest = false;
      }
      if (to && micros_of(*to) <= moment && version[start_at_] && micros_of(*to) > micros_of(*version[start_at_]))
        version[start_at_] = to;
    }
    if (!plan_.version_column.empty()) {
      version.back() = std::to_string(ended == nullptr ? 1 : parse_integer(view_of(ended->back())).value_or(0) + 1);
    }
    row.insert(row.end(), version.begin() + static_cast<std::ptrdiff_t>(start_at_), version.end());
  }
  if (ended != nullptr) {
    const Value& end = (*ended)[start_at_ + 1] = version[start_at_] ? version[start_at_] : values[changes_.size()];
    update(connection, {fetched_[start_at_ + 1]}, {end}, true, by_id(connection, *ended));
  }
  for (const auto& [column, change] : stamps_) {
    row.push_back(change == Change::IsLatest      ? flag_value(is_latest, column.type)
                  : change == Change::StampUpdate ? Value()
                                                  : cut_to_fit(plan_.now, column.type));
  }
  if (plan_.numbering == DimensionPlan::Numbering::Database) {
    version[0] = std::to_string(insert_for_key(connection, table_.sql, inserted_, row, fetched_[0].name));
  } else {
    const bool counted = plan_.numbering == DimensionPlan::Numbering::Maximum;
    version[0] =
        row.emplace_back(std::to_string(counted ? ++last_id_ : next_in_sequence(connection, plan_.sequence, 1)[0]));
    pending_.push_back(std::move(row));
  }
  return versions.emplace_back(std::move(version));
}

void DimensionTable::update(Connection& connection, Schema columns, Row values, bool ends_version,
                            const std::string& condition) {
  flush(connection);
  for (const auto& [column, change] : stamps_) {
    if (change == Change::StampInsert || (change == Change::IsLatest && !ends_version)) continue;
    columns.push_back(column);
    values.push_back(change == Change::IsLatest ? flag_value(false, column.type) : cut_to_fit(plan_.now, column.type));
  }
  update_where(connection, table_.sql, columns, values, condition);
}

std::string DimensionTable::by_id(Connection& connection, const Row& version) const {
  return connection.quote(fetched_[0].name) + " = " + sql_literal(connection, version[0], fetched_[0].type);
}

void DimensionTable::flush(Connection& connection) {
  std::vector<const Row*> rows;
  rows.reserve(pending_.size());
  for (const Row& row : pending_) rows.push_back(&row);
  insert_rows(connection, table_.sql, inserted_, rows);
  pending_.clear();
}

}  // namespace etl::flow
