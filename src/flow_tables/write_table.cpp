// Sets its rows aside, and at their end hands them to a load. So they go by the same writers, modes, checks and rules
// for reruns, and the steps before it may read the very table.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_tables/chunk_source.hpp"
#include "flow_tables/doubling_guard.hpp"
#include "flow_tables/operators.hpp"

namespace etl::flow {
namespace {

// What the steps of one flow that write the same table share: it is emptied once, before the first of them writes.
struct Emptying {
  bool wanted = false;
  bool done = false;
  bool date_removed = false;  // by a snapshot
};

std::shared_ptr<Emptying> emptying_of(const Link& link, const std::string& table) {
  static std::map<std::pair<const Context*, data::Dataset>, std::weak_ptr<Emptying>> all;
  std::erase_if(all, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Emptying>& known = all[{link.context, link.table(to_lower(table))}];
  std::shared_ptr<Emptying> shared = known.expired() ? std::make_shared<Emptying>() : known.lock();
  known = shared;
  return shared;
}

// A step's row in the ledger speaks of one table, so each load of a flow has a row of its own, numbered far above the
// job's steps.
data::Ledger ledger_for_load(Session& session) {
  constexpr int kLoadsInStep = 100'000;
  static int loads = 0;
  LedgerKey key = session.step.request.key;
  key.step = key.step * kLoadsInStep + ++loads;
  data::Ledger ledger(session.databases.writing({}), key);
  if (!ledger.find()) {
    if (!ledger.claim(false, {})) fail("another attempt at this step has written its tables");
    ledger.finish({});
  }
  return ledger;
}

class TableWriterStep final : public Operator {
 public:
  TableWriterStep(Link link, WritePlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  void prepare(Context& /*context*/) override {
    if (plan_.load.mode != data::Mode::History) return;
    Session& session = link_.context->session;
    const bool own =
        link_.databases().resolve(link_.name) == link_.databases().resolve({}) && session.step.connection != nullptr;
    const auto other = own ? nullptr : data::connect(link_.databases().settings(link_.name));
    data::StepContext context(session.step.request, session.step.settings, session.step.reporter);
    context.connection = own ? session.step.connection : other.get();
    data::prepare_load(context, plan_.load);
  }

  Schema bind(Binding& binding) override {
    constexpr std::array kModes{"append", "replace", "snapshot", "upsert", "history"};
    binding.require_input();
    binding.memory_claims = 1;
    fields_ = binding.input;
    // With full input, a row that is left out would end its key's history.
    tolerant_ = (binding.keeps_rejects || plan_.skips_rejects) && !plan_.load.history.full;
    if (!plan_.table_from.empty()) {
      table_of_row_ = binding.bind(Expression(plan_.table_from)).as(kText);
      return fields_;
    }
    table_ = link_.context->expand(plan_.load.table);
    binding.writes(link_.table(table_), kModes[static_cast<std::size_t>(plan_.load.mode)], written_columns());
    if (plan_.load.mode > data::Mode::Snapshot) return fields_;
    emptying_ = emptying_of(link_, table_);
    emptying_->wanted = emptying_->wanted || plan_.load.mode == data::Mode::Replace;
    return fields_;
  }

  void open(Port& port) override {
    if (link_.context->previewing()) return;
    rows_.emplace(link_.context->scratch_folder(), port.memory());
    // Before any row moves, rather than after the last.
    if (!table_.empty()) data::describe_table(link_.writing(), table_);
  }

  void push(const Chunk& chunk, Port& port) override {
    if (!rows_) return port.emit(chunk);
    if (!table_of_row_) return rows_->add(chunk);
    Faults faults;
    const ColumnPtr names = table_of_row_->evaluate(chunk, faults);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (names->cell(row).bytes.empty()) faults.add(row, RowError("no table is named"));
      if (!faults.has(row)) tables_.emplace(names->bytes(row));
    }
    port.reject(chunk, faults);
    rows_->add(faults.spare(beside(chunk, {chunk.rows, {names}})));
  }

  void finish(Port& port) override {
    if (!rows_) return;
    ChunkSource source(*rows_, fields_, link_.speller, tolerant_);
    if (!table_.empty()) load(source, table_, port);
    for (const std::string& table : tables_) {
      source.choose(table);
      load(source, table, port);
    }
    pass_on(source.faults(), port);
    rows_.reset();
  }

 private:
  Schema written_columns() const {
    const data::MappingPlan& mapping = plan_.load.mapping;
    Schema columns = fields_;
    for (std::size_t i = 0; i < std::min(columns.size(), mapping.columns.size()); ++i)
      columns[i].name = mapping.columns[i];
    for (const auto& [name, column] : mapping.rename) {
      if (const auto position = data::find_field(fields_, name)) columns[*position].name = column;
    }
    std::erase_if(columns, [](const Field& column) { return column.name.empty(); });
    return columns;
  }

  // Rows that a rerun has seen before are passed over, which would lose them if the flow has just removed them.
  bool earlier_rows_stay() const {
    const data::DataTrail& trail = link_.context->session.trail;
    return plan_.fingerprinted && trail.statements.empty() &&
           std::ranges::all_of(trail.writes, [&](const data::DataWrite& write) {
             return write.mode == "append" || to_lower(write.dataset.name) != to_lower(table_);
           });
  }

  // The ledger commits before another connection does, so only a step that ended shows that its rows got there.
  bool surely_arrived(data::Ledger& ledger, const std::string& place, const std::string& table) const {
    LedgerKey key = link_.context->session.step.request.key;
    const std::int64_t generation = key.generation;
    for (const data::LoadRecord& load : ledger.loads_into(place + data::describe_table(link_.writing(), table).name)) {
      if (load.own) fail("an earlier attempt was cut off while it committed to {}{}; rerun the job", place, table);
      key.generation = load.generation;
      const auto attempt = data::Ledger(link_.databases().writing({}), key).find();
      if (load.generation != generation && attempt && !attempt->done) return false;
    }
    return true;
  }

  // Of the rows, in any order.
  std::string fingerprint() const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < rows_->size(); ++i) {
      const Chunk chunk = rows_->at(i);
      std::vector<std::uint64_t> hashes(chunk.rows);
      for (const ColumnPtr& column : chunk.columns) {
        for (std::size_t row = 0; row < chunk.rows; ++row) {
          const std::string_view value = column->memory(row);
          hashes[row] =
              column->is_null(row) ? ~hashes[row] * 31 : XXH3_64bits_withSeed(value.data(), value.size(), hashes[row]);
        }
      }
      for (const std::uint64_t hash : hashes) sum += hash;
    }
    return fmt::format("{}:{:016x}", rows_->rows(), sum);
  }

  // Spread over all those that go to the table.
  std::vector<Row> sample_for(const std::string& table, const std::vector<std::size_t>& fields,
                              const Schema& columns) const {
    const auto share = static_cast<std::size_t>(rows_->rows()) / std::max<std::size_t>(tables_.size(), 1);
    const std::size_t stride = share / DoublingGuard::kSampleRows + 1;
    std::vector<Row> sample;
    std::string scratch;
    for (std::size_t i = 0, seen = 0; i < rows_->size(); ++i) {
      const Chunk chunk = rows_->at(i);
      for (std::size_t row = 0; row < chunk.rows && sample.size() < DoublingGuard::kSampleRows; ++row) {
        if ((table_of_row_ && chunk.columns.back()->bytes(row) != table) || seen++ % stride != 0) continue;
        Row& values = sample.emplace_back(fields.size());
        for (std::size_t k = 0; k < fields.size(); ++k) {
          const Cell cell = chunk.columns[fields[k]]->cell(row);
          const auto text =
              cell.null ? std::string_view() : link_.speller(fields_[fields[k]], columns[k])(cell, scratch);
          if (!data::is_null(text)) values[k].emplace(text);
        }
      }
    }
    return sample;
  }

  void refuse_doubling(const std::string& name) const {
    DoublingGuard guard(link_);
    if (!guard.is_rerun()) return;
    const data::Table table = data::describe_table(link_.writing(), name);
    if (!guard.watches(table)) return;
    std::vector<std::size_t> fields;
    Schema columns;
    const std::vector<std::string>& targets = plan_.load.mapping.columns;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].empty()) continue;
      fields.push_back(i);
      columns.emplace_back(table.column(targets[i])).origin = fields_[i].origin;
    }
    guard.check(table, columns, sample_for(name, fields, columns));
  }

  void load(ChunkSource& source, const std::string& table, Port& port) {
    Session& session = link_.context->session;
    data::LoadPlan plan = plan_.load;
    plan.table = table_.empty() ? table : plan_.load.table;
    const bool emptied = emptying_ && emptying_->wanted;
    // In a job the ledger tells a snapshot that it is not the first.
    if (plan.mode == data::Mode::Snapshot && emptying_ && session.step.ledger == nullptr &&
        std::exchange(emptying_->date_removed, true))
      plan.mode = data::Mode::Append;
    if (emptied) plan.mode = std::exchange(emptying_->done, true) ? data::Mode::Append : data::Mode::Replace;
    StepRequest request = session.step.request;
    request.parameters = link_.context->scope.parameters.values();
    data::StepContext context(request, session.step.settings, session.step.reporter);
    context.connection = &link_.writing();
    data::LoadInput input{.source = source, .only_new_rows = emptied, .observer = &source};
    if (link_.databases().resolve(link_.name) != link_.databases().resolve({})) input.place = link_.name + ": ";
    std::optional<data::Ledger> ledger;
    if (session.step.ledger != nullptr && plan_.judged()) {
      context.ledger = &ledger.emplace(ledger_for_load(session));
      const bool appends = plan.mode == data::Mode::Append && !emptied;
      if (appends && (input.place.empty() || surely_arrived(*ledger, input.place, table)) && earlier_rows_stay())
        input.fingerprint = fingerprint();
    } else if (plan.mode == data::Mode::Append && !emptied) {
      refuse_doubling(table);
    }
    data::run_load(context, plan, input);
    std::ranges::move(context.result.warnings, std::back_inserter(session.step.result.warnings));
    context.result.counts["unchanged"] += context.result.counts["duplicate"];
    for (const char* name : {"inserted", "updated", "deleted", "unchanged"})
      port.count(name, context.result.counts[name]);
  }

  void pass_on(const std::map<std::int64_t, RowFault>& refused, Port& port) const {
    if (plan_.skips_rejects && !refused.empty()) {
      link_.context->session.step.warn(fmt::format("{} left out of {}; the first: {}",
                                                   counted(std::ssize(refused), "row"), plan_.load.table,
                                                   refused.begin()->second.reason));
    }
    auto next = refused.begin();
    std::int64_t before = 0;
    for (std::size_t i = 0; i < rows_->size(); ++i) {
      Chunk chunk = rows_->at(i);
      chunk.columns.resize(fields_.size());
      Faults faults;
      const std::int64_t end = before + static_cast<std::int64_t>(chunk.rows);
      for (; next != refused.end() && next->first < end; ++next) faults.add(next->first - before, next->second);
      before = end;
      plan_.skips_rejects ? port.emit(chunk) : port.emit(chunk, chunk, faults);
    }
  }

  Link link_;
  WritePlan plan_;
  Schema fields_;
  std::string table_;
  std::optional<BoundExpression> table_of_row_;
  std::set<std::string> tables_;
  bool tolerant_ = false;
  std::shared_ptr<Emptying> emptying_;
  std::optional<ChunkStore> rows_;
};

// "after" orders a flow's steps, and the flow itself deals with rejects and knows no file.
std::vector<std::string_view> write_table_keys() {
  std::vector<std::string_view> keys = data::load_keys();
  for (const std::string_view key : {"table", "before", "after", "max_rejects", "error_table", "file_column"})
    std::erase(keys, key);
  keys.emplace_back("connection");
  return keys;
}

OperatorPtr make_write_table(const ObjectReader& options, Context& context) {
  return make_table_writer(read_link(options, context), {data::read_load_plan(options, "write_table")});
}

const OperatorKind kWriteTable({"write_table", write_table_keys(), Role::Follower, make_write_table});

}  // namespace

OperatorPtr make_table_writer(Link link, WritePlan plan) {
  return std::make_unique<TableWriterStep>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
