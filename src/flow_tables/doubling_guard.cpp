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

constexpr const char* kAllowingParameter = "ALLOW_REPEATED_ROWS";

using Spells = std::vector<std::pair<Instant, Instant>>;

// The database's clock may differ a little from ours.
std::pair<std::string, std::string> local_span(Instant from, Instant to) {
  const auto local = [](Instant instant) { return fmt::format("{:%F %T}", fmt::localtime(instant / kSecond)); };
  return {local(std::max(from, kDay) - kMinute), local(to + kMinute)};
}

bool is_load_time(const Field& column, const Value& value) {
  const auto [from, to] = local_span(kAttemptBegan, wall_clock());
  return column.type.kind == Kind::Timestamp && value && *value >= from && *value <= to;
}

bool comes_from_data(const Field& column) {
  return column.origin && (!column.origin->sources.empty() || !column.origin->complete);
}

// A sequence or a random id makes a row look new that is not.
bool is_generated(const Schema& columns, std::size_t position, const std::vector<Row>& rows) {
  return !comes_from_data(columns[position]) && std::ranges::any_of(columns, comes_from_data) &&
         std::ranges::any_of(rows, [&](const Row& row) { return row[position] != rows[0][position]; });
}

// Gives the condition that finds a row as an earlier run would have added it.
class EarlierRow {
 public:
  EarlierRow(Connection& connection, const Schema& columns, const std::vector<Row>& rows, const Spells& earlier)
      : connection_(connection), columns_(columns) {
    // SQLite nests a condition only so deep.
    constexpr std::size_t kMostTests = 500;
    for (std::size_t i = 0; i < std::min(columns.size(), kMostTests); ++i) {
      const Kind kind = columns[i].type.kind;
      // A single row that differs only in its time is an entry in a log.
      if (rows.size() > 1 && is_load_time(columns[i], rows[0][i])) {
        common_.push_back(within(columns[i], earlier));
      } else if (kind != Kind::Float && kind != Kind::Other && !is_generated(columns, i, rows)) {
        compared_.push_back(i);
      }
    }
  }

  // Empty for a row that the table cannot hold.
  std::string condition(const Row& row) const {
    Faults faults;
    check_values(row, columns_, 0, faults);
    if (!faults.empty()) return {};
    std::vector<std::string> tests = common_;
    for (const std::size_t i : compared_) {
      const Type& type = columns_[i].type;
      const std::string test = row[i] ? " = " + sql_literal(connection_, comparable(*row[i], type), type) : " IS NULL";
      tests.push_back(connection_.quote(columns_[i].name) + test);
    }
    return join(tests, " AND ");
  }

 private:
  std::string within(const Field& column, const Spells& spells) const {
    std::vector<std::string> tests;
    for (const auto& [began, ended] : spells) {
      const auto [from, to] = local_span(began, ended);
      tests.push_back(fmt::format("{} BETWEEN {} AND {}", connection_.quote(column.name),
                                  sql_literal(connection_, from, column.type),
                                  sql_literal(connection_, to, column.type)));
    }
    return "(" + join(tests, " OR ") + ")";
  }

  Connection& connection_;
  const Schema& columns_;
  std::vector<std::size_t> compared_;
  std::vector<std::string> common_;
};

// The rows before `first` have been added by now, so one like them proves nothing.
const Row* first_row_present(Connection& connection, const data::Table& table, const EarlierRow& earlier,
                             const std::vector<Row>& rows, std::size_t first) {
  std::set<std::string> seen{""};
  std::string cases;
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string condition = earlier.condition(rows[i]);
    if (!seen.insert(condition).second || i < first) continue;
    cases += fmt::format(" WHEN {} THEN {}", condition, i);
    conditions.push_back("(" + condition + ")");
  }
  if (conditions.empty()) return nullptr;
  const Value found = connection.value(
      fmt::format("SELECT MIN(CASE{} END) FROM {} WHERE {}", cases, table.sql, join(conditions, " OR ")));
  return found ? &rows.at(parse_integer(*found).value()) : nullptr;
}

}  // namespace

DoublingGuard::DoublingGuard(const Link& link) : link_(link) {
  const data::StepContext& step = link.context->session.step;
  const bool may_be_rerun = step.request.key.generation > 1 || step.request.idempotent;
  if (step.ledger == nullptr || !may_be_rerun) return;
  const auto allowed = step.request.parameters.find(kAllowingParameter);
  if (allowed != step.request.parameters.end() && allowed->second == "yes") return;
  link.databases().release_all();
  earlier_ = step.ledger->earlier_spells();
  if (step.request.ledger_cleaned) earlier_.emplace_back(0, wall_clock());
}

bool DoublingGuard::watches(const data::Table& table) const {
  if (!is_rerun() || checked_.size() >= kSampleRows) return false;
  return !checked_.empty() || !tables_added_to().contains(link_.table(table.name));
}

void DoublingGuard::check(const data::Table& table, const Schema& columns, const std::vector<Row>& sample) {
  if (sample.empty()) return;
  const data::StepContext& step = link_.context->session.step;
  Connection& connection = link_.writing();
  const std::size_t first = checked_.size();
  checked_.insert(checked_.end(), sample.begin(), sample.end());
  const Row* present = first_row_present(connection, table, {connection, columns, checked_, earlier_}, checked_, first);
  // Where a key refuses the row, nothing can be doubled. Otherwise the failure undoes this.
  if (present != nullptr && !attempt(connection, [&] { insert_rows(connection, table.sql, columns, {&present, 1}); })) {
    fail(
        "this step has run for {} before, and {} still has rows that it would add again, such as {}. Delete that "
        "date's rows and rerun, or have the job delete them before it adds them. If they are meant to repeat, "
        "rerun with --param {}=yes",
        step.date().iso(), table.name, shown_key(*present), kAllowingParameter);
  }
  tables_added_to().insert(link_.table(table.name));
}

}  // namespace etl::flow
