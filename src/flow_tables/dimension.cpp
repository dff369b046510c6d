// Gives each row the id that a dimension has for its key, adding rows and versions to it as needed.

#include <algorithm>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/dimension_table.hpp"
#include "flow_tables/query_columns.hpp"

namespace etl::flow {
namespace {

class Dimension final : public Operator {
 public:
  Dimension(Link link, DimensionPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    const std::string name = link_.context->expand(plan_.table);
    binding.reads(link_.table(name), {});
    table_.emplace(binding, link_, plan_, name);
    if (plan_.updates)
      binding.writes(link_.table(name), plan_.start_column.empty() ? "upsert" : "history", table_->written());
    added_ = {{plan_.id_column, kInteger}};
    for (const Field& column : table_->taken()) added_.push_back(link_.field_of(column));
    added_ = binding.reads(link_.table(name), added_);
    Schema output = binding.input;
    for (std::size_t i = 0; i < added_.size(); ++i) {
      added_[i].name = i == 0 ? plan_.id_field : plan_.taken[i - 1].name;
      add_unique_field(output, data::looked_up(added_[i]));
    }
    return output;
  }

  void push(const Chunk& chunk, Port& port) override {
    const bool updates = plan_.updates && !link_.context->previewing();
    Connection& connection = updates ? link_.writing() : link_.reading();
    if (updates && (!std::exchange(prepared_, true) || has_other_writers())) table_->prepare(connection);
    Faults faults;
    const std::vector<Row> keys = table_->key().keys(chunk, faults);
    const std::vector<Row> values = table_->values().rows(chunk, faults);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      check(values[row], row, faults);
      if (updates) check_values(keys[row], table_->key().operands().columns(), row, faults);
    }
    std::vector<DimensionTable::Answer> answers(chunk.rows);
    for (const RowList& run : independent_runs(table_->key(), keys, faults, true)) {
      apply_or_reject(connection, run, faults,
                      [&](RowSpan rows) { table_->apply(connection, rows, keys, values, updates, answers); });
    }
    const Chunk added = added_columns(answers, faults, port);
    port.emit(beside(chunk, added), chunk, faults);
  }

 private:
  // They may have given out ids since the last chunk.
  bool has_other_writers() const {
    const std::string name = to_lower(link_.context->expand(plan_.table));
    return std::ranges::count_if(link_.context->session.trail.writes, [&](const data::DataWrite& write) {
             return to_lower(write.dataset.name) == name;
           }) > 1;
  }

  void check(const Row& values, std::size_t row, Faults& faults) const {
    if (!plan_.start_column.empty() && !values[values.size() - 2])
      faults.add(row, RowError("its date is empty", "null"));
    if (plan_.updates) check_values(values, table_->values().columns(), row, faults);
  }

  Chunk added_columns(const std::vector<DimensionTable::Answer>& answers, Faults& faults, Port& port) const {
    constexpr std::array kCounts{"unchanged", "inserted", "updated"};
    std::array<std::int64_t, kCounts.size()> counts{};
    ChunkBuilder added(added_);
    std::string scratch;
    for (std::size_t row = 0; row < answers.size(); added.end_row(), ++row) {
      const DimensionTable::Answer& answer = answers[row];
      if (faults.has(row)) continue;
      ++counts[static_cast<std::size_t>(answer.outcome)];
      added.add(answer.found || plan_.has_unknown_row ? Cell::of_number(answer.id) : Cell{});
      try {
        for (std::size_t i = 0; i < plan_.taken.size(); ++i) {
          added.add(result_cell(view_of(answer.found ? answer.taken[i] : plan_.taken[i].fallback), added_[i + 1].type,
                                scratch));
        }
      } catch (const RowError& error) {
        faults.add(row, error);
      }
    }
    for (std::size_t i = 0; plan_.updates && i < counts.size(); ++i) port.count(kCounts[i], counts[i]);
    return added.take();
  }

  Link link_;
  DimensionPlan plan_;
  std::optional<DimensionTable> table_;
  Schema added_;
  bool prepared_ = false;
};

DimensionPlan read_numbered_table(const ObjectReader& options, std::string_view table_key, KeyTest::Is is) {
  DimensionPlan plan{.table = options.required_text(table_key), .id_column = options.required_text("id")};
  for (auto& [column, value] : read_column_values(options, "key")) plan.key.push_back({column, is, value});
  if (plan.key.empty()) options.reject("key", "is required: the columns by which a row is found");
  plan.id_field = options.text("into", plan.id_column);
  plan.sequence = options.text("id_sequence");
  if (!plan.sequence.empty() && options.has("generated"))
    options.reject("generated", "and \"id_sequence\" exclude each other");
  plan.numbering = !plan.sequence.empty()      ? DimensionPlan::Numbering::Sequence
                   : options.flag("generated") ? DimensionPlan::Numbering::Database
                                               : DimensionPlan::Numbering::Maximum;
  return plan;
}

OperatorPtr make_combination(const ObjectReader& options, Context& context) {
  return make_dimension(read_link(options, context), read_numbered_table(options, "combination", KeyTest::Is::Same));
}

OperatorPtr make_dimension_step(const ObjectReader& options, Context& context) {
  using Change = DimensionPlan::Change;
  DimensionPlan plan = read_numbered_table(options, "dimension", KeyTest::Is::Same);
  for (auto& [column, value] : read_column_values(options, "type1"))
    plan.attributes.push_back({column, value, Change::AllVersions});
  for (auto& [column, value] : read_column_values(options, "type2"))
    plan.attributes.push_back({column, value, Change::NewVersion});
  plan.updates = options.flag("update", true);
  plan.taken = read_taken(options);
  if (plan.updates && !plan.taken.empty()) options.reject("take", R"(is only for a lookup, with "update": false)");
  if (!plan.updates && !plan.attributes.empty())
    options.reject("update", R"(is false, so "type1" and "type2" would do nothing)");
  if (options.has("type2") || options.has("at")) {
    plan.start_column = options.text("start_column", "start_date");
    plan.end_column = options.text("end_column", "end_date");
    plan.version_column = options.text("version_column");
    plan.moment = options.has("at") ? read_expression(options, "at").text() : "cast(${TXDATE} as date)";
    plan.earliest = "1900-01-01 00:00:00";
    plan.latest = "9999-12-31 00:00:00";
  } else {
    for (const char* key : {"start_column", "end_column", "version_column"}) {
      if (options.has(key)) options.reject(key, R"(is only for a dimension with "type2" or "at")");
    }
  }
  return make_dimension(read_link(options, context), std::move(plan));
}

const OperatorKind kCombination(
    {"combination", {"connection", "key", "id", "into", "id_sequence", "generated"}, Role::Follower, make_combination});
const OperatorKind kDimension({"dimension",
                               {"connection", "key", "id", "into", "id_sequence", "generated", "type1", "type2", "at",
                                "start_column", "end_column", "version_column", "update", "take", "defaults"},
                               Role::Follower,
                               make_dimension_step});

}  // namespace

OperatorPtr make_dimension(Link link, DimensionPlan plan) {
  return std::make_unique<Dimension>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
