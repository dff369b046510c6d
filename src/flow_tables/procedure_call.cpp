// Calls a procedure or a function of the database for each row, and takes numbers from its sequences.

#include <algorithm>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"

namespace etl::flow {
namespace {

// What some databases want after a SELECT that reads no table.
std::string_view from_nothing(const Connection& connection) {
  const std::string_view dialect = connection.dialect().name;
  return dialect == "oracle" ? " FROM dual" : dialect == "db2" ? " FROM SYSIBM.SYSDUMMY1" : "";
}

class ProcedureCall final : public Operator {
 public:
  ProcedureCall(Link link, CallPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  Schema bind(Binding& binding) override {
    name_ = link_.context->expand(plan_.procedure);
    link_.note_statement("CALL " + name_ + "()");
    has_input_ = binding.has_input;
    keeps_rejects_ = binding.keeps_rejects;
    if (plan_.result) added_.push_back(*plan_.result);
    for (const CallPlan::Argument& argument : plan_.arguments) {
      if (!argument.value.empty()) arguments_.add(binding, link_, argument.value);
      if (argument.out) added_.push_back(*argument.out);
    }
    Schema output = binding.input;
    for (const Field& field : added_) add_unique_field(output, field);
    return output;
  }

  void open(Port& /*port*/) override {
    if (!plan_.result && !link_.context->previewing()) link_.expect_commits();
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const std::vector<Row> arguments = arguments_.rows(chunk, faults);
    ChunkBuilder added(added_);
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows; added.end_row(), ++row) {
      if (faults.has(row) || link_.context->previewing()) continue;
      try {
        const Row values = call_for(arguments[row]);
        for (std::size_t i = 0; i < std::min(values.size(), added_.size()); ++i) {
          added.add(result_cell(view_of(values[i]), added_[i].type, scratch));
        }
      } catch (const RowError& error) {
        faults.add(row, error);
      }
    }
    port.emit(beside(chunk, added.take()), chunk, faults);
  }

  void finish(Port& port) override {
    if (!has_input_) push({.rows = 1}, port);
  }

 private:
  Row call_for(const Row& arguments) {
    Connection& connection = link_.writing();
    const std::vector<std::string> literals = arguments_.literals(connection, arguments);
    if (!keeps_rejects_) return call(connection, literals);
    Row values;
    if (const auto refusal = data::attempt(connection, [&] { values = call(connection, literals); })) {
      throw RowError(*refusal, "database");
    }
    return values;
  }

  Row call(Connection& connection, const std::vector<std::string>& literals) {
    const std::string_view dialect = connection.dialect().name;
    const std::string name = data::table_sql(connection, name_);
    const auto first_row = [&](const std::string& sql) {
      const std::vector<Row> rows = connection.rows(sql);
      return rows.empty() ? Row() : rows[0];
    };
    const bool has_outputs = added_.size() > (plan_.result ? 1 : 0);
    if (dialect == "postgresql" && !is_procedure(connection))
      return first_row(fmt::format("SELECT * FROM {}({})", name, join(literals, ", ")));
    if (has_outputs && dialect != "postgresql" && dialect != "mariadb")
      fail("arguments can come out of a procedure only on PostgreSQL and MariaDB");
    if (plan_.result && has_outputs) fail("{} cannot have both a result and arguments that come out", name_);
    if (dialect == "sqlite" || (plan_.result && dialect != "postgresql")) {
      return first_row(fmt::format("SELECT {}({}){}", name, join(literals, ", "), from_nothing(connection)));
    }
    std::vector<std::string> list;
    std::vector<std::string> variables;
    auto next = literals.begin();
    for (const CallPlan::Argument& argument : plan_.arguments) {
      list.push_back(argument.value.empty() ? "NULL" : *next++);
      if (!argument.out || dialect != "mariadb") continue;
      variables.push_back(fmt::format("@etl_out_{}", variables.size()));
      connection.execute(fmt::format("SET {} = {}", variables.back(), std::exchange(list.back(), variables.back())));
    }
    const Row values = first_row(
        fmt::format(fmt::runtime(dialect == "sqlserver" ? "EXEC {} {}" : "CALL {}({})"), name, join(list, ", ")));
    return variables.empty() ? values : first_row("SELECT " + join(variables, ", "));
  }

  bool is_procedure(Connection& connection) {
    if (!is_procedure_) {
      is_procedure_ = connection.count(fmt::format("SELECT COUNT(*) FROM pg_proc p, pg_namespace s, parse_ident({}) n "
                                                   "WHERE s.oid = pronamespace AND prokind = 'p' "
                                                   "AND proname = n[cardinality(n)] AND COALESCE(nspname = "
                                                   "n[cardinality(n) - 1], pg_function_is_visible(p.oid))",
                                                   connection.literal(data::table_sql(connection, name_)))) > 0;
    }
    return *is_procedure_;
  }

  Link link_;
  CallPlan plan_;
  std::string name_;
  Operands arguments_;
  Schema added_;
  bool has_input_ = false;
  bool keeps_rejects_ = false;
  std::optional<bool> is_procedure_;
};

class DatabaseSequence final : public Operator {
 public:
  DatabaseSequence(Link link, std::string sequence, std::string field)
      : link_(std::move(link)), sequence_(std::move(sequence)), field_(std::move(field)) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    Schema output = binding.input;
    add_unique_field(output, {field_, kInteger});
    return output;
  }

  void push(const Chunk& chunk, Port& port) override {
    if (link_.context->previewing())
      return port.emit(beside(chunk, {chunk.rows, {repeated(kInteger, {}, chunk.rows)}}));
    auto column = std::make_shared<Column>(kInteger, chunk.rows);
    std::ranges::copy(next_in_sequence(link_.writing(), sequence_, chunk.rows), column->numbers());
    port.emit(beside(chunk, {chunk.rows, {column}}));
  }

 private:
  Link link_;
  std::string sequence_;
  std::string field_;
};

// An argument is an expression, "out NAME TYPE", or "inout NAME TYPE", which passes the field of that name.
OperatorPtr make_call(const ObjectReader& options, Context& context) {
  CallPlan plan{.procedure = options.required_text("call")};
  if (options.has("result")) plan.result = read_fields(options, "result").at(0);
  for (const std::string& text : options.texts("arguments")) {
    const std::string word = to_lower(text.substr(0, text.find(' ') + 1));
    if (word == "out " || word == "inout ") {
      Field field = parse_field(text.substr(word.size()));
      plan.arguments.push_back({word == "out " ? "" : quote_name(field.name), field});
    } else {
      plan.arguments.push_back({text});
    }
  }
  return make_procedure_call(read_link(options, context), std::move(plan));
}

const OperatorKind kCall({"call", {"connection", "arguments", "result"}, Role::Either, make_call});

}  // namespace

std::vector<std::int64_t> next_in_sequence(Connection& connection, const std::string& sequence, std::size_t count) {
  const std::string_view dialect = connection.dialect().name;
  const std::string name = data::table_sql(connection, sequence);
  if (dialect == "sqlite") fail("SQLite has no sequences, such as {}", sequence);
  const std::string sql =
      dialect == "postgresql"
          ? fmt::format("SELECT nextval({}) FROM generate_series(1, {})", connection.literal(name), count)
      : dialect == "mariadb" ? fmt::format("SELECT NEXTVAL({}) FROM seq_1_to_{}", name, count)
      : dialect == "oracle"  ? fmt::format("SELECT {}.nextval FROM dual CONNECT BY LEVEL <= {}", name, count)
                             : fmt::format("SELECT NEXT VALUE FOR {}{}", name, from_nothing(connection));
  std::vector<std::int64_t> numbers;
  while (numbers.size() < count) {
    for (const Row& row : connection.rows(sql)) numbers.push_back(parse_integer(view_of(row[0])).value());
  }
  return numbers;
}

OperatorPtr make_procedure_call(Link link, CallPlan plan) {
  return std::make_unique<ProcedureCall>(std::move(link), std::move(plan));
}

OperatorPtr make_database_sequence(Link link, std::string sequence, std::string field) {
  return std::make_unique<DatabaseSequence>(std::move(link), std::move(sequence), std::move(field));
}

}  // namespace etl::flow
