// The step "copy": a query or a table, of this database or another, into a table.

#include "host/builtin.hpp"
#include "loading/load.hpp"
#include "loading/marks.hpp"
#include "loading/query_source.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

class CopyStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_WRITES_WAREHOUSE;
  static std::vector<std::string_view> keys() {
    auto keys = all_keys({load_keys(), {"from_connection", "from_table", "query", "file", "range", "watermark"}});
    std::erase(keys, "file_column");
    return keys;
  }

  CopyStep(StepContext& context, const ObjectReader& options)
      : context_(context),
        plan_(read_load_plan(options)),
        query_(context, options, "from_table"),
        from_(options.text("from_connection")),
        watermark_(options.text("watermark")) {
    if (!from_.empty()) context.settings.connection(from_);
    if (const Json* given = options.find("range")) {
      const ObjectReader range(*given, options.where("range"), {"column", "from", "to"});
      range_ = {range.required_text("column"), range.text("from", "${TXDATE}"), range.text("to", "${TXDATE}")};
    }
    const bool accumulates = plan_.mode == Mode::Append || plan_.mode == Mode::Upsert;
    if (!watermark_.empty() && (!accumulates || range_)) {
      options.reject("watermark", R"(is only for the modes "append" and "upsert", with no "range")");
    }
    if (range_ && plan_.history.full) options.reject("range", "would make full input partial");
  }

  void prepare() {
    prepare_load(context_, plan_);
    if (!watermark_.empty()) ensure_marks_table(context_.warehouse());
  }

  void run() {
    Connection& target = context_.warehouse();
    std::unique_ptr<Connection> other;
    if (!from_.empty() && !context_.settings.connection(from_).same_but_for_name(context_.connection_settings())) {
      other = connect(context_.settings.connection(from_));
      other->on_notice = context_.reporter.log;
      other->begin_reading();
    }
    Connection& from = other ? *other : target;
    std::string sql = query_.render(from, context_.parameters);
    std::optional<DateSpan> dates;
    if (range_) {
      dates = {Date::parse(context_.parameters.expand(range_->from)),
               Date::parse(context_.parameters.expand(range_->to))};
      if (dates->first > dates->last) fail("the range from {} runs backwards", dates->text());
      sql = filtered(sql, dates->condition(source_column(from, sql, range_->column).sql));
    }
    if (!watermark_.empty()) sql = beyond_watermark(from, sql);

    const bool may_share_file = from.dialect().name == "sqlite" && target.dialect().name == "sqlite";
    QuerySource source(from, sql, !other || may_share_file ? context_.scratch_folder() : fs::path());
    const auto origin = [&](const auto& fields) {
      return context_.witness.query(query_.text(from, context_.parameters), fields, other ? from_ : "");
    };
    run_load(context_, plan_,
             {.source = source, .dates = dates, .only_new_rows = !watermark_.empty(), .origin = origin});
    if (other) context_.witness.consult(from_, *other);
  }

 private:
  struct Range {
    std::string column;
    std::string from;
    std::string to;
  };
  struct SourceColumn {
    std::string sql;
    Type type;
  };

  static std::string filtered(const std::string& sql, const std::string& condition) {
    return fmt::format("SELECT * FROM ({}) q WHERE {}", sql, condition);
  }

  static SourceColumn source_column(Connection& from, const std::string& sql, const std::string& name) {
    const Table result{.name = "to copy from", .columns = from.open(filtered(sql, "1 = 0"))->columns()};
    return {from.quote(result.column(name).name), result.column(name).type};
  }

  // The top is fixed first, so rows that arrive during the copy wait for the next. The new mark is written in the
  // step's transaction, so it commits with the rows or not at all.
  std::string beyond_watermark(Connection& from, const std::string& sql) {
    Connection& target = context_.warehouse();
    const Table table = describe_table(target, context_.parameters.expand(plan_.table));
    const std::string& job = context_.request.key.job;
    const std::string name = fmt::format("watermark {} {}", table.name, job);
    // Named by the job and the table alone, so that editing the step cannot start the copy over and double its rows.
    for (const LoadRecord& load : context_.ledger->loads_into(table.name)) {
      const LedgerKey& key = context_.request.key;
      if (load.generation == key.generation && load.delivery == key.delivery && !load.own) {
        fail("an earlier step of this job also loads {}; a copy with a watermark needs a job of its own", table.name);
      }
    }
    const SourceColumn column = source_column(from, sql, watermark_);
    const auto literal = [&](const std::string& value) {
      const bool number = column.type.kind != Kind::Text && split_decimal(value);
      return number ? value : from.literal(value);
    };
    if (from.count(fmt::format("SELECT COUNT(*) FROM ({}) q WHERE {} IS NULL", sql, column.sql)) > 0) {
      fail("some rows have NULL in {}, so a watermark would never reach them; leave them out in the query", watermark_);
    }
    const std::optional<Mark> low = take_mark(target, name);
    // Rows may still arrive with the mark's own value; an upsert can afford to read those again.
    const std::string above =
        low ? fmt::format("{} {} {}", column.sql, plan_.mode == Mode::Upsert ? ">=" : ">", literal(low->value))
            : "1 = 1";
    const Value high = from.value(fmt::format("SELECT MAX({}) FROM ({}) q WHERE {}", column.sql, sql, above));
    if (!high) return filtered(sql, "1 = 0");
    context_.log("copying {} from {} up to {}", watermark_, low ? low->value : "the beginning", *high);
    set_mark(target, name, {*high, job});
    return filtered(sql, fmt::format("{} AND {} <= {}", above, column.sql, literal(*high)));
  }

  StepContext& context_;
  LoadPlan plan_;
  UserQuery query_;
  std::string from_;
  std::string watermark_;
  std::optional<Range> range_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::CopyStep>(); }
