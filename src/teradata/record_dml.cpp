#include "teradata/record_dml.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "loading/pump.hpp"
#include "rows/converter.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

// One statement, made ready to take the values of a record.
class RecordStatement {
 public:
  RecordStatement(Connection& connection, const Dml& dml, const Feed& feed) : connection_(connection), dml_(dml) {
    const Table table = describe_table(connection, dml.table);
    for (const Operand& operand : dml.operands) {
      if (operand.field.empty()) continue;
      const bool assigned = operand.role == Operand::Role::Assigned;
      const bool known = assigned || (operand.role == Operand::Role::Key && find_field(table.columns, operand.column));
      const Field* column = known ? &column_of(operand, table) : nullptr;
      slots_.push_back({BoundOperand(operand, feed, column), known ? std::optional(*column) : std::nullopt, assigned});
    }
  }

  // Nothing if a value does not fit; `fault` then says why. The database might round it, or cut it.
  std::optional<std::string> sql_for(const std::string_view* record, Fault& fault) const {
    std::string sql = dml_.fragments[0];
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Slot& slot = slots_[i];
      ValueBuffer buffer;
      fault = {.column = slot.column ? slot.column->name : "", .code = "format"};
      std::string_view value = slot.operand.value(record, buffer, fault.reason);
      if (fault.reason.empty() && slot.column) fit(value, slot, buffer, fault);
      if (!fault.reason.empty()) return std::nullopt;
      sql.append(is_null(value) ? "NULL" : connection_.literal(value)).append(dml_.fragments[i + 1]);
    }
    return sql;
  }

 private:
  struct Slot {
    BoundOperand operand;
    std::optional<Field> column;
    bool assigned = false;
  };

  static void fit(std::string_view& value, const Slot& slot, ValueBuffer& buffer, Fault& fault) {
    const Type& type = slot.column->type;
    if (value.empty() && type.kind < Kind::Text) value = {};
    if (is_null(value)) return;
    if (type.holds_bytes()) {
      if (type.kind == Kind::Binary)
        fail("the column {} is binary, which only a plain INSERT can fill", slot.column->name);
      if (slot.assigned) fault.reason = misfit(value, type).value_or("");
      return;
    }
    std::int64_t number = 0;
    const Problem problem = number_parser(type.kind)(value, type, {}, number);
    if (problem == Problem::None) {
      value = format_number(type, number, buffer);
    } else {
      fault.code = problem_code(problem);
      fault.reason = explain(problem, value, type, {});
    }
  }

  Connection& connection_;
  const Dml& dml_;
  std::vector<Slot> slots_;
};

class RecordApplier {
 public:
  RecordApplier(Tool& tool, LoadJob& job, const Import& import)
      : connection_(tool.session()),
        job_(job),
        file_{import.feed, tool.out.path_of(import.feed.path), tool.out.file_encoding()},
        reader_(file_, tool.home.tmp()) {
    for (const DmlLabel& label : import.labels) {
      for (const Dml& dml : label.statements) {
        if (label.upsert && dml.verb == Dml::Verb::Insert) {
          actions_.back().otherwise.emplace(connection_, dml, import.feed);
          continue;
        }
        const bool marks = dml.verb == Dml::Verb::Update ? label.marks_missing_updates : label.marks_missing_deletes;
        actions_.push_back({RecordTest(label.condition, import.feed), RecordStatement(connection_, dml, import.feed),
                            dml.verb, dml.target, marks && dml.verb != Dml::Verb::Insert});
      }
    }
  }

  void run() {
    const std::size_t first_target = actions_[0].target;
    for (std::vector<Reject> rejects; reader_.next(records_, rejects); rejects.clear()) {
      throw_if_cancelled();
      job_.tally(first_target).read += static_cast<std::int64_t>(records_.size() + rejects.size());
      for (const Reject& reject : rejects) job_.reject(first_target, reject);
      outcomes_.assign(records_.size() * actions_.size(), {});
      bisect(
          connection_, 0, std::ssize(outcomes_),
          [&](std::int64_t first, std::int64_t count) {
            for (std::int64_t item = first; item < first + count; ++item) outcomes_[item] = apply(item);
          },
          [&](std::int64_t item, const std::string& reason) {
            outcomes_[item] = {.fault = {.code = "database", .reason = reason}};
          });
      for (std::size_t item = 0; item < outcomes_.size(); ++item) account(item);
    }
  }

 private:
  struct Action {
    RecordTest condition;
    RecordStatement statement;
    Dml::Verb verb;
    std::size_t target;
    bool marks_missing;
    std::optional<RecordStatement> otherwise;  // the INSERT of an upsert
  };
  struct Outcome {
    Dml::Verb verb = Dml::Verb::Insert;
    std::int64_t rows = 0;
    Fault fault;
  };

  // An item is one action on one record. It may be undone and applied again, so it only reports.
  Outcome apply(std::size_t item) {
    const Action& action = actions_[item % actions_.size()];
    const std::string_view* record = &records_.fields[item / actions_.size() * records_.width];
    Outcome outcome{action.verb};
    if (!action.condition.is_empty() && !action.condition.holds(record)) return outcome;
    const auto execute = [&](const RecordStatement& statement) {
      const auto sql = statement.sql_for(record, outcome.fault);
      if (sql) outcome.rows = connection_.execute(*sql);
      return sql && outcome.rows == 0;
    };
    if (!execute(action.statement)) return outcome;
    if (action.otherwise) {
      outcome.verb = Dml::Verb::Insert;
      execute(*action.otherwise);
    } else if (action.marks_missing) {
      outcome.fault = {.code = kMissingRow, .reason = "no row of the table matches it"};
    }
    return outcome;
  }

  void account(std::size_t item) {
    const Outcome& outcome = outcomes_[item];
    const std::size_t target = actions_[item % actions_.size()].target;
    Tally& tally = job_.tally(target);
    if (outcome.verb == Dml::Verb::Insert) tally.inserted += outcome.rows;
    if (outcome.verb == Dml::Verb::Update) tally.updated += outcome.rows;
    if (outcome.verb == Dml::Verb::Delete) tally.deleted += outcome.rows;
    if (outcome.fault.reason.empty()) return;
    Reject reject = reader_.locate(item / actions_.size());
    reject.column = outcome.fault.column;
    reject.code = outcome.fault.code;
    reject.reason = outcome.fault.reason;
    job_.reject(target, reject);
  }

  Connection& connection_;
  LoadJob& job_;
  FeedFile file_;
  FeedReader reader_;
  std::vector<Action> actions_;
  TextRows records_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

void apply_by_record(Tool& tool, LoadJob& job, const Import& import) { RecordApplier(tool, job, import).run(); }

}  // namespace etl::data
