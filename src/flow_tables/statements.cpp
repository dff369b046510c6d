// Runs SQL for its effect: once, or for each row.

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"
#include "host/statement_counts.hpp"
#include "host/step_context.hpp"

namespace etl::flow {
namespace {

// In these databases, DDL and its like commit the transaction, even if they then fail.
bool commits_by_itself(const Connection& connection, const data::Statement& statement) {
  constexpr std::array<std::string_view, 16> kVerbs{"CREATE", "DROP",    "ALTER",    "TRUNCATE", "RENAME", "GRANT",
                                                    "REVOKE", "ANALYZE", "OPTIMIZE", "REPAIR",   "CHECK",  "FLUSH",
                                                    "LOCK",   "RESET",   "CACHE",    "COMMENT"};
  const std::string_view dialect = connection.dialect().name;
  const std::vector<std::string>& words = statement.words;
  if ((dialect != "mariadb" && dialect != "oracle") || words.empty()) return false;
  const auto temporary = std::ranges::find(words, "TEMPORARY");
  if (dialect == "mariadb" && temporary < std::ranges::find(words, "TABLE") && temporary - words.begin() <= 3)
    return false;
  return std::ranges::count(kVerbs, words[0]) > 0;
}

// What a procedure or a block does cannot be seen from here.
bool may_commit(const Connection& connection, const data::Statement& statement) {
  constexpr std::array<std::string_view, 5> kOpaque{"CALL", "EXEC", "EXECUTE", "BEGIN", "DECLARE"};
  const bool opaque = !statement.words.empty() && std::ranges::count(kOpaque, statement.words[0]) > 0;
  return (opaque && !statement.begins_transaction()) || commits_by_itself(connection, statement);
}

class Statements final : public Operator {
 public:
  Statements(Link link, StatementPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  void set_up(Context& /*context*/) override {
    if (plan_.when == StatementPlan::When::First) run_once();
  }

  Schema bind(Binding& binding) override {
    if (!plan_.sql.empty()) link_.note_statement(plan_.sql);
    if (each_row()) binding.require_input();
    keeps_rejects_ = binding.keeps_rejects;
    for (const std::string& argument : plan_.arguments) arguments_.add(binding, link_, argument);
    for (const auto& count : plan_.count_fields) added_.push_back({count.second, kInteger});
    passes_input_ = each_row() || (binding.has_input && !plan_.gives_one_row);
    Schema output = passes_input_ ? binding.input : Schema();
    for (const Field& field : added_) add_unique_field(output, field);
    return output;
  }

  // Before the flow's first writes, which would otherwise be committed with the ledger's row.
  void open(Port& /*port*/) override {
    if (plan_.when == StatementPlan::When::First || link_.context->previewing()) return;
    Connection& connection = link_.reading();
    for (data::Script script(plan_.sql, data::syntax_of(connection)); const auto statement = script.next();) {
      if (may_commit(connection, *statement)) link_.expect_commits();
    }
  }

  void push(const Chunk& chunk, Port& port) override {
    if (!each_row()) return passes_input_ ? port.emit(chunk) : void();
    Faults faults;
    const std::vector<Row> arguments = arguments_.rows(chunk, faults);
    ChunkBuilder added(added_);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      counts_.clear();
      try {
        if (!faults.has(row) && !link_.context->previewing()) run_for(arguments[row]);
      } catch (const RowError& error) {
        faults.add(row, error);
        counts_.clear();
      }
      report(added, port);
    }
    port.emit(beside(chunk, added.take()), chunk, faults);
  }

  void finish(Port& port) override {
    if (each_row()) return;
    if (plan_.when == StatementPlan::When::Last && !link_.context->previewing()) run_once();
    ChunkBuilder added(added_);
    report(added, port);
    if (plan_.gives_one_row) port.emit(added.take());
  }

 private:
  bool each_row() const { return plan_.when == StatementPlan::When::EachRow; }

  void report(ChunkBuilder& added, Port& port) {
    for (const auto& [name, amount] : counts_) port.count(name, amount);
    for (const auto& count : plan_.count_fields) added.add(Cell::of_number(counts_[count.first]));
    added.end_row();
  }

  void run_once() {
    Connection& connection = link_.writing();
    run(connection, link_.render(connection, plan_.sql, {}));
  }

  void run_for(const Row& arguments) {
    Connection& connection = link_.writing();
    const std::string sql = plan_.compose
                                ? plan_.compose(connection, arguments)
                                : link_.render(connection, plan_.sql, arguments_.literals(connection, arguments));
    if (!keeps_rejects_) return run(connection, sql);
    std::optional<std::string> refusal;
    if (ends_savepoints(connection, sql)) {
      try {
        run(connection, sql);
      } catch (const data::UnknownNameError& error) {
        refusal = error.what();
      }
    } else {
      refusal = attempt_any(connection, [&] { run(connection, sql); });
    }
    if (refusal) throw RowError(*refusal, "database");
  }

  static bool ends_savepoints(Connection& connection, const std::string& sql) {
    for (data::Script script(sql, data::syntax_of(connection)); const auto statement = script.next();) {
      if (commits_by_itself(connection, *statement)) return true;
    }
    return false;
  }

  void run(Connection& connection, const std::string& sql) {
    for (data::Script script(sql, data::syntax_of(connection)); const auto statement = script.next();) {
      // The flow commits as a whole.
      if (!plan_.single && (statement->begins_transaction() || statement->commits())) continue;
      if (!plan_.single && statement->controls_transaction())
        fail("{} would break up the flow's transaction", statement->summary());
      if (may_commit(connection, *statement)) link_.expect_commits();
      const auto cursor = connection.open(plan_.single ? sql : std::string(statement->text));
      const std::int64_t rows = cursor->finish();
      const char* name = data::count_name(*statement);
      if (name != nullptr || !cursor->columns().empty()) counts_[name != nullptr ? name : "read"] += rows;
      if (name == nullptr) connection.forget_settings();
      if (plan_.single) return;
    }
  }

  Link link_;
  StatementPlan plan_;
  Operands arguments_;
  Schema added_;
  bool keeps_rejects_ = false;
  bool passes_input_ = false;
  std::map<std::string, std::int64_t> counts_;
};

OperatorPtr make_sql(const ObjectReader& options, Context& context) {
  // The line feed keeps a comment at the end of one from swallowing the semicolon.
  StatementPlan plan{.sql = join(options.texts("sql"), "\n;"), .arguments = options.texts("arguments")};
  plan.when = static_cast<StatementPlan::When>(options.choice("when", {"first", "each_row", "last"}));
  if (!plan.arguments.empty() && !options.has("when")) plan.when = StatementPlan::When::EachRow;
  if (!plan.arguments.empty() && plan.when != StatementPlan::When::EachRow)
    options.reject("arguments", "are only for each row");
  if (trim(plan.sql).empty()) options.reject("sql", "has no statement");
  return make_statements(read_link(options, context), std::move(plan));
}

const OperatorKind kSql({"sql", {"connection", "arguments", "when"}, Role::Either, make_sql});

}  // namespace

OperatorPtr make_statements(Link link, StatementPlan plan) {
  return std::make_unique<Statements>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
