// Inserts, updates or deletes for each row. Rows whose keys cannot be equal are looked up and changed together.

#include <algorithm>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/doubling_guard.hpp"
#include "flow_tables/keyed_rows.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"

namespace etl::flow {
namespace {

enum class Action : std::uint8_t { None, Insert, Update, Upsert, Delete };
enum class Effect : std::uint8_t { Unchanged, Inserted, Updated, Deleted, Missing };

Action action_named(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "upsert") return Action::Upsert;
  if (word == "insert" || word == "i") return Action::Insert;
  if (word == "update" || word == "u") return Action::Update;
  if (word == "delete" || word == "d") return Action::Delete;
  throw RowError(data::shown(text) + " is not insert, update, upsert or delete");
}

class TableChanger final : public Operator {
 public:
  TableChanger(Link link, ChangePlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    action_ = binding.bind(Expression(plan_.action)).as(kText);
    const std::string name = link_.context->expand(plan_.table);
    Schema output = binding.input;
    if (!plan_.found_field.empty()) add_unique_field(output, {plan_.found_field, kBoolean});
    if (!plan_.generated_field.empty()) add_unique_field(output, {plan_.generated_field, kInteger});
    Schema written;
    for (const auto& [column, value] : plan_.values) {
      written.push_back(binding.bind(Expression(value)).field());
      written.back().name = column;
    }
    binding.writes(link_.table(name), mode(), written);
    if (link_.context->checking()) return output;
    table_ = changed_table(link_, name);
    key_.emplace(binding, link_, table_, plan_.key);
    for (const auto& [column, value] : plan_.values) add_value(binding, table_.column(column), value);
    return output;
  }

  void open(Port& /*port*/) override { guard_.emplace(link_); }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    read_rows(chunk, faults);
    const bool acts = !link_.context->previewing();
    if (acts && guard_ && guard_->watches(table_)) refuse_doubling();
    Connection& connection = acts ? link_.writing() : link_.reading();
    for (const RowList& run : independent_runs(*key_, keys_, faults, false)) {
      if (acts && run.size() >= kFewRows) prepare_change_set(connection);
      const std::size_t step = in_sets_ ? run.size() : 1;
      for (std::size_t first = 0; first < run.size(); first += step) {
        apply_or_reject(connection, RowSpan(run).subspan(first, step), faults, [&](RowSpan rows) {
          decide(connection, rows);
          if (acts) change(connection, rows);
        });
      }
    }
    report(chunk, faults, port);
  }

  void finish(Port& /*port*/) override {
    if (change_set_) change_set_->drop(link_.writing());
  }

 private:
  static constexpr std::size_t kFewRows = 16;
  static constexpr std::size_t kDeletesInStatement = 100;

  std::string mode() const {
    if (plan_.action == "'insert'") return "append";
    return plan_.action == "'update'" ? "update" : plan_.action == "'delete'" ? "delete" : "upsert";
  }

  void add_value(const Binding& binding, const Field& column, const std::string& value) {
    const std::size_t position = values_.add(binding, link_, value, &column);
    const auto is_column = [&](const std::string& name) { return table_.column(name).name == column.name; };
    const auto test = std::ranges::find_if(plan_.key, is_column, &KeyTest::column);
    // A row that gives a key column another value may make or unmake a later row's match.
    const bool moves_key = test != plan_.key.end() && to_lower(test->value) != to_lower(value);
    in_sets_ = in_sets_ && !moves_key;
    if (std::ranges::any_of(plan_.only_inserted, is_column)) return;
    updated_.push_back(position);
    updated_columns_.push_back(column);
    sets_key_ = sets_key_ || test != plan_.key.end();
  }

  void read_rows(const Chunk& chunk, Faults& faults) {
    keys_ = key_->keys(chunk, faults);
    rows_ = values_.rows(chunk, faults);
    const ColumnPtr actions = action_.evaluate(chunk, faults);
    actions_.assign(chunk.rows, Action::None);
    effects_.assign(chunk.rows, Effect::Unchanged);
    generated_.assign(chunk.rows, {});
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      try {
        if (!actions->is_null(row)) actions_[row] = action_named(actions->bytes(row));
      } catch (const RowError& error) {
        faults.add(row, error);
      }
      if (actions_[row] != Action::None && actions_[row] != Action::Delete)
        check_values(rows_[row], values_.columns(), row, faults);
    }
  }

  void refuse_doubling() {
    std::vector<Row> sample;
    std::size_t row = 0;
    for (; row < actions_.size() && actions_[row] != Action::Delete; ++row) {
      if (actions_[row] == Action::Insert && sample.size() < DoublingGuard::kSampleRows) sample.push_back(rows_[row]);
    }
    guard_->check(table_, values_.written(), sample);
    // A delete may make room for any later insert.
    if (row < actions_.size()) guard_.reset();
  }

  void prepare_change_set(Connection& connection) {
    if (change_set_ || !in_sets_ || !key_->by_equality() || updated_.empty() || !ChangeSet::is_possible(connection))
      return;
    Schema keys = key_->operands().columns();
    // Where keys are equal only in the same text, setting them again changes nothing.
    if (sets_key_ && !key_->exact()) return;
    change_set_.emplace(connection, table_, keys, data::without_fields(updated_columns_, keys));
  }

  void decide(Connection& connection, RowSpan rows) {
    RowList asking;
    std::vector<const Row*> keys;
    for (const std::uint32_t row : rows) {
      effects_[row] = actions_[row] == Action::Insert ? Effect::Inserted : Effect::Unchanged;
      if (actions_[row] == Action::None || actions_[row] == Action::Insert) continue;
      asking.push_back(row);
      keys.push_back(&keys_[row]);
    }
    const auto found = key_->find(connection, keys, updated_columns_);
    for (std::size_t i = 0; i < asking.size(); ++i) {
      const std::uint32_t row = asking[i];
      if (found[i].empty()) {
        effects_[row] = actions_[row] == Action::Upsert ? Effect::Inserted : Effect::Missing;
      } else if (actions_[row] == Action::Delete) {
        effects_[row] = Effect::Deleted;
      } else if (std::ranges::any_of(found[i], [&](const Row& present) { return differs(present, rows_[row]); })) {
        effects_[row] = Effect::Updated;
      }
    }
  }

  bool differs(const Row& present, const Row& given) const {
    for (std::size_t i = 0; i < updated_.size(); ++i) {
      if (!same_value(present[i], given[updated_[i]], updated_columns_[i].type)) return true;
    }
    return false;
  }

  void change(Connection& connection, RowSpan rows) {
    std::array<RowList, 5> by_effect;
    for (const std::uint32_t row : rows) by_effect[static_cast<std::size_t>(effects_[row])].push_back(row);
    remove(connection, by_effect[static_cast<std::size_t>(Effect::Deleted)]);
    update(connection, by_effect[static_cast<std::size_t>(Effect::Updated)]);
    std::vector<const Row*> inserted;
    for (const std::uint32_t row : by_effect[static_cast<std::size_t>(Effect::Inserted)]) {
      if (plan_.generated_field.empty()) {
        inserted.push_back(&rows_[row]);
      } else {
        generated_[row] = Cell::of_number(insert_for_key(connection, table_.sql, values_.columns(), rows_[row]));
      }
    }
    if (!inserted.empty() && values_.size() == 0) fail("no value is given for the row to insert");
    insert_rows(connection, table_.sql, values_.columns(), inserted);
  }

  void remove(Connection& connection, const RowList& rows) const {
    for (std::size_t first = 0; first < rows.size(); first += kDeletesInStatement) {
      std::vector<std::string> conditions;
      for (std::size_t i = first; i < std::min(first + kDeletesInStatement, rows.size()); ++i) {
        conditions.push_back("(" + key_->where(connection, keys_[rows[i]]) + ")");
      }
      connection.execute(fmt::format("DELETE FROM {} WHERE {}", table_.sql, join(conditions, " OR ")));
    }
  }

  void update(Connection& connection, const RowList& rows) const {
    std::vector<Row> together;
    for (const std::uint32_t row : rows) {
      const bool joins = change_set_ && rows.size() >= kFewRows && std::ranges::all_of(keys_[row], &Value::has_value);
      Row values = joins ? keys_[row] : Row();
      for (std::size_t i = 0; i < updated_.size(); ++i) {
        if (joins && sets_key_ && data::find_field(key_->operands().columns(), updated_columns_[i].name)) continue;
        values.push_back(rows_[row][updated_[i]]);
      }
      joins ? together.push_back(std::move(values))
            : update_where(connection, table_.sql, updated_columns_, values, key_->where(connection, keys_[row]));
    }
    std::vector<const Row*> pointers;
    pointers.reserve(together.size());
    for (const Row& row : together) pointers.push_back(&row);
    if (!pointers.empty()) change_set_->update(connection, pointers);
  }

  void report(const Chunk& chunk, Faults& faults, Port& port) const {
    constexpr std::array kCounts{"unchanged", "inserted", "updated", "deleted", "unchanged"};
    std::array<std::int64_t, kCounts.size()> counts{};
    auto found = std::make_shared<Column>(kBoolean, chunk.rows);
    auto generated = std::make_shared<Column>(kInteger, chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      const Effect effect = effects_[row];
      if (effect == Effect::Missing && plan_.refuses_missing) {
        faults.add(row, {"", "missing", fmt::format("{} has no row for {}", table_.name, shown_key(keys_[row]))});
      }
      if (!faults.has(row)) ++counts[static_cast<std::size_t>(effect)];
      found->set_number(row, effect != Effect::Missing && effect != Effect::Inserted ? 1 : 0);
      generated->set(row, generated_[row]);
    }
    for (std::size_t i = 0; i < counts.size(); ++i) port.count(kCounts[i], counts[i]);
    Chunk out = chunk;
    if (!plan_.found_field.empty()) out.columns.push_back(std::move(found));
    if (!plan_.generated_field.empty()) out.columns.push_back(std::move(generated));
    port.emit(out, chunk, faults);
  }

  Link link_;
  ChangePlan plan_;
  BoundExpression action_;
  data::Table table_;
  std::optional<TableKey> key_;
  Operands values_;
  std::vector<std::size_t> updated_;  // positions among the values
  Schema updated_columns_;
  bool in_sets_ = true;
  bool sets_key_ = false;
  std::optional<ChangeSet> change_set_;
  std::optional<DoublingGuard> guard_;

  // Of the chunk in hand.
  std::vector<Row> keys_;
  std::vector<Row> rows_;
  std::vector<Action> actions_;
  std::vector<Effect> effects_;
  std::vector<Cell> generated_;
};

OperatorPtr make_change_table(const ObjectReader& options, Context& context) {
  ChangePlan plan{.table = options.required_text("change_table"),
                  .key = read_key_tests(options, "key"),
                  .values = read_column_values(options, "set"),
                  .action = options.has("action") ? read_expression(options, "action").text() : "'upsert'",
                  .refuses_missing = options.choice("missing", {"reject", "skip"}) == 0,
                  .found_field = options.text("found")};
  std::vector<ColumnValue> inserted = read_column_values(options, "on_insert");
  for (const KeyTest& test : plan.key) {
    if (test.is == KeyTest::Is::Equal) inserted.push_back({test.column, test.value});
  }
  for (const ColumnValue& value : inserted) {
    const auto is_it = [&](const ColumnValue& other) { return to_lower(other.column) == to_lower(value.column); };
    if (std::ranges::any_of(plan.values, is_it)) continue;
    plan.values.push_back(value);
    plan.only_inserted.push_back(value.column);
  }
  return make_table_changer(read_link(options, context), std::move(plan));
}

const OperatorKind kChangeTable({"change_table",
                                 {"connection", "key", "set", "on_insert", "action", "missing", "found"},
                                 Role::Follower,
                                 make_change_table});

}  // namespace

OperatorPtr make_table_changer(Link link, ChangePlan plan) {
  return std::make_unique<TableChanger>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
