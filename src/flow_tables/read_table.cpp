// Reads a table or a query, once.

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"
#include "rows/row_spool.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::flow {
namespace {

class TableReader final : public Operator {
 public:
  TableReader(Link link, QueryPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}
  ~TableReader() override { link_.databases().let_go(this); }

  Schema bind(Binding& binding) override {
    for (const std::string& argument : plan_.arguments) arguments_.add(binding, link_, argument);
    const std::string table = link_.context->expand(plan_.table);
    const data::Dataset source = table.empty() ? link_.query(plan_.sql) : link_.table(table);
    binding.reads(source, {});
    Connection& connection = link_.reading();
    sql_ = table.empty() ? link_.render(connection, single_statement(connection, plan_.sql), {})
                         : "SELECT * FROM " + data::table_sql(connection, table);
    fields_ = result_fields(link_, columns(connection));
    return binding.rejected = binding.reads(source, fields_);
  }

  void push(const Chunk& chunk, Port& /*port*/) override {
    Faults faults;
    for (const Row& row : arguments_.rows(chunk, faults)) {
      for (std::string& literal : arguments_.literals(link_.reading(), row)) literals_.push_back(std::move(literal));
    }
  }

  void finish(Port& port) override {
    if (plan_.all_rows_as_arguments && literals_.empty() && marks_ > 0) fail("no row came to give the ? their values");
    if (!cursor_ && !spool_) open_cursor(link_.render(link_.reading(), sql_, literals_));
    std::int64_t left = plan_.limit > 0 ? plan_.limit : INT64_MAX;
    for (data::TextRows rows; left > 0 && (spool_ ? spool_->next(rows) : cursor_->next(rows));) {
      if (std::cmp_less(left, rows.size())) rows.fields.resize(left * rows.width);
      left -= static_cast<std::int64_t>(rows.size());
      Faults faults;
      const Chunk chunk = result_chunk(rows, 0, fields_, faults);
      port.count("read", static_cast<std::int64_t>(chunk.rows));
      port.reject(chunk, faults);
      emit_in_pieces(faults.empty() ? chunk : faults.spare(chunk), port);
    }
    // Giving up a statement would end PostgreSQL's transaction.
    if (cursor_) cursor_->finish();
    cursor_.reset();
    link_.databases().let_go(this);
  }

 private:
  Schema columns(Connection& connection) {
    if (plan_.all_rows_as_arguments) marks_ = count_marks(connection, sql_);
    const std::string probe = link_.render(connection, sql_, std::vector<std::string>(marks_, "NULL"));
    Schema columns = describe_query(connection, probe);
    if (!columns.empty()) return columns;
    // Only running it will tell, and it may have effects, so it runs just once.
    open_cursor(probe);
    columns = cursor_->columns();
    if (marks_ > 0) {
      cursor_->finish();
      cursor_.reset();
      link_.databases().let_go(this);
    }
    return columns;
  }

  void open_cursor(const std::string& sql) {
    Connection& connection = link_.reading();
    const bool nested = can_be_nested(connection, sql, false);
    const std::string_view dialect = connection.dialect().name;
    const bool limited = plan_.limit > 0 && nested && (dialect == "sqlite" || dialect == "postgresql");
    cursor_ = limited  ? connection.stream(fmt::format("SELECT * FROM ({}\n) etl_q LIMIT {}", sql, plan_.limit))
              : nested ? connection.stream(sql)
                       : connection.open(sql);
    link_.databases().hold(link_.name, this, [this] { set_aside(); });
  }

  // Another step needs the connection.
  void set_aside() {
    spool_.emplace(link_.context->scratch_folder());
    for (data::TextRows rows; cursor_->next(rows);) spool_->add(rows);
    spool_->rewind();
    cursor_.reset();
  }

  void emit_in_pieces(const Chunk& chunk, Port& port) const {
    const std::size_t most = link_.context->session.chunk_rows;
    if (chunk.rows <= 8 * most) return port.emit(chunk);
    for (std::size_t first = 0; first < chunk.rows; first += most)
      port.emit(slice(chunk, first, std::min(most, chunk.rows - first)));
  }

  Link link_;
  QueryPlan plan_;
  Operands arguments_;
  std::vector<std::string> literals_;
  std::size_t marks_ = 0;
  std::string sql_;
  Schema fields_;
  std::unique_ptr<data::Cursor> cursor_;
  std::optional<data::RowSpool> spool_;
};

OperatorPtr make_read_table(const ObjectReader& options, Context& context) {
  return make_table_reader(read_link(options, context), {.table = options.required_text("read_table")});
}

OperatorPtr make_query(const ObjectReader& options, Context& context) {
  QueryPlan plan{.sql = join(options.texts("query"), "\n"), .arguments = options.texts("arguments")};
  return (plan.arguments.empty() ? make_table_reader : make_row_query)(read_link(options, context), std::move(plan));
}

const OperatorKind kReadTable({"read_table", {"connection"}, Role::Source, make_read_table});
const OperatorKind kQuery({"query", {"connection", "arguments"}, Role::Source, make_query});

}  // namespace

OperatorPtr make_table_reader(Link link, QueryPlan plan) {
  return std::make_unique<TableReader>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
