#include "flow_tables/doubling_guard.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "flow_tables/keyed_rows.hpp"
#include "host/step_context.hpp"

namespace etl::flow {
namespace {

// A process runs one attempt at one step, however many flows that takes.
const Instant kAttemptBegan = wall_clock();

std::set<data::Dataset>& tables_added_to() {
  static std::set<data::Dataset> tables;
  return tables;
}

bool is_this_attempts_time(const std::string& moment) {
  const auto local = [](Instant instant) { return fmt::format("{:%F %T}", fmt::localtime(instant / kSecond)); };
  return moment >= local(kAttemptBegan - kMinute) && moment <= local(wall_clock() + kMinute);
}

bool comes_from_data(const Field& column) {
  return column.origin && (!column.origin->sources.empty() || !column.origin->complete);
}

// A load time, a sequence or a random id makes a row look new that is not.
bool differs_in_each_run(const Schema& columns, std::size_t position, const std::vector<Row>& sample) {
  const Value& first = sample[0][position];
  if (columns[position].type.kind == Kind::Timestamp && first && is_this_attempts_time(*first)) return true;
  return !comes_from_data(columns[position]) && std::ranges::any_of(columns, comes_from_data) &&
         std::ranges::any_of(sample, [&](const Row& row) { return row[position] != first; });
}

std::vector<std::size_t> telling_columns(const Schema& columns, const std::vector<Row>& sample, bool whole_rows) {
  // SQLite nests a condition only so deep.
  constexpr std::size_t kMostCompared = 500;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < columns.size() && positions.size() < kMostCompared; ++i) {
    const Kind kind = columns[i].type.kind;
    if (kind == Kind::Float || kind == Kind::Other) continue;
    if (whole_rows || !differs_in_each_run(columns, i, sample)) positions.push_back(i);
  }
  return positions;
}

// Empty for a row that the table cannot hold.
std::string condition_for_row(Connection& connection, const Schema& columns, std::span<const std::size_t> positions,
                              const Row& row) {
  Faults faults;
  check_values(row, columns, 0, faults);
  if (!faults.empty()) return {};
  std::vector<std::string> tests;
  for (const std::size_t i : positions) {
    const Type& type = columns[i].type;
    const std::string test = row[i] ? " = " + sql_literal(connection, comparable(*row[i], type), type) : " IS NULL";
    tests.push_back(connection.quote(columns[i].name) + test);
  }
  return join(tests, " AND ");
}

const Row* first_row_present(Connection& connection, const data::Table& table, const Schema& columns,
                             std::span<const std::size_t> positions, const std::vector<Row>& sample) {
  std::string cases;
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::string condition = condition_for_row(connection, columns, positions, sample[i]);
    if (condition.empty()) continue;
    cases += fmt::format(" WHEN {} THEN {}", condition, i);
    conditions.push_back("(" + condition + ")");
  }
  if (conditions.empty()) return nullptr;
  const Value found = connection.value(
      fmt::format("SELECT MIN(CASE{} END) FROM {} WHERE {}", cases, table.sql, join(conditions, " OR ")));
  return found ? &sample.at(parse_integer(*found).value()) : nullptr;
}

}  // namespace

DoublingGuard::DoublingGuard(const Link& link) : link_(link) {
  const data::StepContext& step = link.context->session.step;
  const bool may_be_rerun = step.request.key.generation > 1 || step.request.idempotent;
  if (step.ledger == nullptr || !may_be_rerun) return;
  link.databases().release_all();
  is_rerun_ = step.request.ledger_cleaned || step.ledger->ran_before();
}

bool DoublingGuard::watches(const data::Table& table) const {
  return is_rerun_ && !tables_added_to().contains(link_.table(table.name));
}

void DoublingGuard::check(const data::Table& table, const Schema& columns, const std::vector<Row>& sample) const {
  if (sample.empty()) return;
  const data::StepContext& step = link_.context->session.step;
  Connection& connection = link_.writing();
  // A single row that differs only in its time is an entry in a log.
  const auto positions = telling_columns(columns, sample, step.request.idempotent || sample.size() == 1);
  const Row* present = first_row_present(connection, table, columns, positions, sample);
  // Where a key refuses the row, nothing can be doubled. Otherwise the failure undoes this.
  if (present != nullptr && !attempt(connection, [&] { insert_rows(connection, table.sql, columns, {&present, 1}); })) {
    fail(
        "this step has run for {} before, and {} still has rows that it would add again, such as {}. Delete that "
        "date's rows and rerun, or have the job delete them before it adds them",
        step.date().iso(), table.name, shown_key(*present));
  }
  tables_added_to().insert(link_.table(table.name));
}

}  // namespace etl::flow
