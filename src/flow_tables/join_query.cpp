// Runs a query for each row. Where that gives the same rows, many runs go to the database as one union.

#include <unordered_map>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::flow {
namespace {

class RowQuery final : public Operator {
 public:
  RowQuery(Link link, QueryPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    binding.memory_claims = 1;
    keeps_rejects_ = binding.keeps_rejects;
    for (const std::string& argument : plan_.arguments) arguments_.add(binding, link_, argument);
    if (!plan_.sql_from.empty()) arguments_.add(binding, link_, plan_.sql_from);
    binding.reads(link_.query(plan_.sql), {});
    Connection& connection = link_.reading();
    sql_ = single_statement(connection, plan_.sql);
    output_ = plan_.keeps_input ? binding.input : Schema();
    fields_ = result_fields(link_, columns(connection), output_);
    for (const Field& field : binding.reads(link_.query(plan_.sql), fields_)) {
      output_.push_back(plan_.keeps_input ? data::looked_up(field) : field);
    }
    return output_;
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const std::vector<Row> arguments = arguments_.rows(chunk, faults);
    ChunkBuilder out(output_, link_.context->session.chunk_rows);
    for (std::size_t first = 0; first < chunk.rows; first += kRunsInUnion) {
      if (!plan_.cached || cached_bytes_ > port.memory()) forget();
      const std::size_t count = std::min(kRunsInUnion, chunk.rows - first);
      const std::vector<const Answer*> answers = ask(std::span(arguments).subspan(first, count), first, faults);
      for (std::size_t i = 0; i < count; ++i) {
        if (answers[i] == nullptr) continue;
        if (answers[i]->fault) {
          faults.add(first + i, *answers[i]->fault);
        } else {
          emit_answer(chunk, first + i, *answers[i], out, port);
        }
      }
    }
    port.reject(chunk, faults);
    port.emit(out.take());
  }

 private:
  static constexpr std::size_t kRunsInUnion = 100;

  struct Answer {
    std::string sql;
    std::vector<std::pair<std::size_t, std::uint32_t>> rows;  // a chunk of the results, and a row in it
    std::optional<RowFault> fault;
  };

  Schema columns(Connection& connection) {
    const std::string probe = link_.render(connection, sql_, std::vector<std::string>(plan_.arguments.size(), "NULL"));
    Schema columns = describe_query(connection, probe);
    unites_ = !columns.empty() && plan_.sql_from.empty() && can_be_nested(connection, probe, true);
    if (!columns.empty()) return columns;
    const auto refusal = attempt_any(connection, [&] {
      const auto cursor = connection.open(probe);
      columns = cursor->columns();
      cursor->finish();
      throw data::RefusedError("");  // undoes whatever it did
    });
    if (columns.empty() && !refusal.value_or("").empty()) fail("{}", *refusal);
    return columns;
  }

  void forget() {
    cache_.clear();
    results_.reset();
    cached_bytes_ = 0;
  }

  // Null for a faulty row.
  std::vector<const Answer*> ask(std::span<const Row> arguments, std::size_t first, Faults& faults) {
    Connection& connection = link_.reading();
    std::vector<const Answer*> answers(arguments.size());
    std::vector<Answer*> open;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (faults.has(first + i)) continue;
      const auto [entry, added] = cache_.try_emplace(plan_.cached ? identity_of(arguments[i]) : std::to_string(i));
      answers[i] = &entry->second;
      if (!added) continue;
      cached_bytes_ += entry->first.size() + sizeof *entry;
      try {
        entry->second.sql = plan_.sql_from.empty()
                                ? link_.render(connection, sql_, arguments_.literals(connection, arguments[i]))
                                : single_statement(connection, arguments[i][0].value_or(""));
        open.push_back(&entry->second);
      } catch (const Error& error) {
        entry->second.fault = {"", "value", error.what()};
      }
    }
    const std::size_t step = unites_ ? kRunsInUnion : 1;
    for (std::size_t at = 0; at < open.size(); at += step) {
      answer(connection, std::span(open).subspan(at, std::min(step, open.size() - at)));
    }
    for (Answer* answer : open) answer->sql = std::string();
    return answers;
  }

  void answer(Connection& connection, std::span<Answer* const> open) {
    if (!keeps_rejects_ && open.size() == 1) return run(connection, open);
    const auto refusal = attempt_any(connection, [&] { run(connection, open); });
    if (!refusal) return;
    if (open.size() == 1) {
      open[0]->fault = {"", "database", *refusal};
      return;
    }
    // Also where the parts of the union do not agree in their types.
    answer(connection, open.first(open.size() / 2));
    answer(connection, open.subspan(open.size() / 2));
  }

  void run(Connection& connection, std::span<Answer* const> open) {
    const bool united = open.size() > 1;
    std::string sql;
    for (std::size_t i = 0; i < open.size(); ++i) {
      open[i]->rows.clear();
      open[i]->fault.reset();
      sql += united ? fmt::format("{}SELECT {}, etl_q.* FROM ({}\n) etl_q", i > 0 ? " UNION ALL " : "", i, open[i]->sql)
                    : open[i]->sql;
    }
    if (!results_) results_.emplace(link_.context->scratch_folder(), kResultBytes);
    const auto cursor = connection.open(sql);
    for (data::TextRows rows; cursor->next(rows);) {
      Faults faults;
      const Chunk chunk = result_chunk(rows, united ? 1 : 0, fields_, faults);
      cached_bytes_ += chunk.footprint() + chunk.rows * sizeof open[0]->rows[0];
      results_->add(chunk);
      for (std::uint32_t row = 0; row < chunk.rows; ++row) {
        Answer& answer = *open[united ? parse_integer(rows.at(row, 0)).value() : 0];
        if (plan_.limit > 0 && std::ssize(answer.rows) == plan_.limit) continue;
        answer.rows.emplace_back(results_->size() - 1, row);
        if (faults.has(row)) answer.fault = faults.rows().at(row);
      }
    }
  }

  void emit_answer(const Chunk& input, std::size_t row, const Answer& answer, ChunkBuilder& out, Port& port) const {
    port.count("read", std::ssize(answer.rows));
    Chunk result;
    std::size_t held = SIZE_MAX;
    for (const auto& [index, result_row] : answer.rows) {
      if (std::exchange(held, index) != index) result = results_->at(index);
      if (plan_.keeps_input) out.add(input, row);
      out.add(result, result_row);
      port.end_row(out);
    }
    if (!answer.rows.empty() || !plan_.outer) return;
    out.add(input, row);
    port.end_row(out);
  }

  static constexpr std::size_t kResultBytes = std::size_t{16} << 20;

  Link link_;
  QueryPlan plan_;
  Operands arguments_;
  std::string sql_;
  Schema fields_;
  Schema output_;
  bool unites_ = false;
  bool keeps_rejects_ = false;
  std::unordered_map<std::string, Answer> cache_;
  std::optional<ChunkStore> results_;
  std::size_t cached_bytes_ = 0;
};

OperatorPtr make_join_query(const ObjectReader& options, Context& context) {
  return make_row_query(read_link(options, context), {.sql = join(options.texts("join_query"), "\n"),
                                                      .arguments = options.texts("arguments"),
                                                      .keeps_input = true,
                                                      .outer = options.choice("missing", {"null", "drop"}) == 0,
                                                      .cached = options.flag("cache", true),
                                                      .limit = options.integer("most_rows", 0, 1, INT64_MAX)});
}

const OperatorKind kJoinQuery(
    {"join_query", {"connection", "arguments", "missing", "cache", "most_rows"}, Role::Follower, make_join_query});

}  // namespace

OperatorPtr make_row_query(Link link, QueryPlan plan) {
  return std::make_unique<RowQuery>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
