// A load first runs at full speed under one savepoint. Only if the database refuses a row is it undone and run again
// slowly, to find which; so a clean load pays nothing for the ability.

#include "loading/load.hpp"

#include "base/text.hpp"
#include "formats/file_source.hpp"
#include "loading/load_notes.hpp"
#include "loading/marks.hpp"
#include "loading/merge.hpp"
#include "loading/pump.hpp"
#include "warehouse/hash_joins.hpp"

namespace etl::data {
namespace {

// Below this, keeping indexes up costs less than the locks of dropping them.
constexpr std::int64_t kRebuildFromBytes = std::int64_t{4} << 20;

class Load {
 public:
  Load(StepContext& context, const LoadPlan& plan, const LoadInput& input)
      : context_(context),
        connection_(context.warehouse()),
        plan_(plan),
        input_(input),
        name_(context.parameters.expand(plan.table)),
        table_(describe()),
        past_(context, table_),
        rejects_(context, plan.limit, input.observer),
        counts_(context.result.counts) {
    if (!table_.transactional) {
      fail("table {} has no transactions, so a failed load could not be undone; give it ENGINE = InnoDB", table_.name);
    }
    if (plan.mapping.date_column.empty()) return;
    dates_ = input.dates ? *input.dates : DateSpan{context.date(), context.date()};
    date_condition_ = dates_->condition(connection_.quote(date_field(table_, plan.mapping.date_column).name));
  }

  void run() {
    for (const char* name : {"read", "inserted", "updated", "deleted", "duplicate", "rejected"}) counts_[name] = 0;
    LoadRecord record{.fingerprint = input_.fingerprint};
    if (plan_.mode == Mode::Snapshot) remove_dates_ = past_.current.empty();
    if (plan_.mode == Mode::Append && context_.ledger != nullptr && !input_.only_new_rows) {
      const AppendVerdict verdict = judge_append(context_, table_, past_, date_condition_, input_.fingerprint);
      if (verdict.already_loaded) return keep_earlier_rows(*verdict.already_loaded);
      remove_dates_ = verdict.remove_dates;
      record.began_empty = !connection_.has_rows(table_.sql);
    }
    plan_.before.run(context_);
    if (!plan_.before.text().empty()) table_ = describe();
    load_rows();
    record.rows = counts_["inserted"];
    // Before "after", which might commit.
    if (context_.ledger != nullptr) context_.ledger->record_load(table_.name, record);
    plan_.after.run(context_);
  }

 private:
  Table describe() const {
    Table table = describe_table(connection_, name_);
    table.name.insert(0, input_.place);
    return table;
  }

  void keep_earlier_rows(std::int64_t rows) {
    context_.warn(fmt::format("the same input was appended to {} before ({}), so it is not loaded again", table_.name,
                              counted(rows, "row")));
    context_.ledger->record_load(table_.name, {.fingerprint = input_.fingerprint, .rows = rows});
    // An attempt that was cut off between its rows and its end still owes this.
    if (past_.earlier.back().own) plan_.after.run(context_);
  }

  void load_rows() {
    const Millis start = steady_clock();
    const std::string error_table = context_.parameters.expand(plan_.error_table);
    const auto report_rejects = [&context = context_, error_table, target = table_.name] {
      if (!error_table.empty()) fill_error_table(context, error_table, target);
    };
    if (!error_table.empty()) context_.after_failure = report_rejects;
    mapping_ = map_columns(plan_, table_, input_.source.names(), context_.parameters, dates_);
    note_load(context_, plan_, input_, mapping_);
    if (input_.observer != nullptr) input_.observer->mapped(mapping_);
    check_missing_fields();
    if (const auto refusal = attempt(connection_, [&] { pass(false); })) {
      context_.log("the database refused a row ({}); starting over to find each such row", *refusal);
      pass(true);
    }
    rejects_.finish(counts_["read"]);
    report_rejects();
    context_.log("{}: {} in {}", table_.name, counted(counts_["read"], "row"), format_duration(steady_clock() - start));
  }

  // By position a missing field rejects its row, but a header that has lost one would pass unnoticed.
  void check_missing_fields() {
    if (!plan_.mapping.columns.empty()) return;
    if (plan_.mode == Mode::Upsert) return;
    const bool versions = plan_.mode == Mode::History;
    Schema missing = without_fields(table_.without_default, mapping_.columns);
    std::erase_if(missing, [&](const Field& column) {
      const std::string name = to_lower(column.name);
      return versions && (name == to_lower(plan_.history.start_column) || name == to_lower(plan_.history.end_column));
    });
    if (missing.empty()) return;
    const std::string names = join(field_names(missing), ", ");
    // A query or a flow names its fields in the job itself, but a sender may change a file's on any day.
    if (dynamic_cast<const FileSource*>(&input_.source) != nullptr) {
      fail(
          R"(the header has no field for {}, which would be NULL in {}; if that is meant, add "values": {{"{}": null}})",
          names, table_.name, missing[0].name);
    }
    if (versions) return;
    context_.warn(
        fmt::format(R"(the input has no field for {}, so {} gets NULL there; if that is meant, say so under "values")",
                    names, table_.name));
  }

  void pass(bool careful) {
    for (auto& count : counts_) count.second = 0;
    rejects_.restart();
    std::optional<WorkTable> work;
    if (plan_.staged())
      work.emplace(connection_, plan_, table_, mapping_, context_.parameters.expand(plan_.work_table), careful);
    Pump pump(context_, input_, mapping_, rejects_, work ? &*work : nullptr);

    const bool truncated = clear_target();
    // A unique index is what tells the careful pass which row repeats a key.
    const std::vector<IndexDefinition> indexes = careful ? std::vector<IndexDefinition>() : indexes_to_rebuild();
    for (const IndexDefinition& index : indexes) connection_.execute(index.drop);

    const WriteTarget target = work ? WriteTarget{work->sql(), work->fields()}
                                    : WriteTarget{table_.sql, mapping_.columns, truncated && !careful};
    careful ? pump.sift(target) : pump.stream(target);
    counts_["read"] = pump.read();
    if (work && work->unindexed_target()) {
      with_hash_joins(connection_, [&] { merge(*work, careful); });
    } else if (work) {
      merge(*work, careful);
    } else {
      counts_["inserted"] = pump.read() - rejects_.count();
    }

    for (const IndexDefinition& index : indexes) connection_.execute(index.create);
    if (!indexes.empty()) context_.log("indexes rebuilt: {}", indexes.size());
  }

  // Returns whether the table was truncated.
  bool clear_target() {
    if (remove_dates_)
      counts_["deleted"] = connection_.execute(fmt::format("DELETE FROM {} WHERE {}", table_.sql, date_condition_));
    if (plan_.mode != Mode::Replace) return false;
    counts_["deleted"] = table_.may_truncate ? connection_.count("SELECT COUNT(*) FROM " + table_.sql)
                                             : connection_.execute("DELETE FROM " + table_.sql);
    if (table_.may_truncate) connection_.execute("TRUNCATE " + table_.sql);
    return table_.may_truncate;
  }

  std::vector<IndexDefinition> indexes_to_rebuild() {
    const bool large = input_.source.total_bytes().value_or(kRebuildFromBytes) >= kRebuildFromBytes;
    if (plan_.mode != Mode::Replace || !plan_.rebuild_indexes.value_or(large)) return {};
    return rebuildable_indexes(connection_, name_);
  }

  void merge(WorkTable& work, bool careful) {
    counts_["duplicate"] = work.settle();
    const auto merge = make_merge({context_, plan_, table_, mapping_, past_, work});
    const std::int64_t absent = merge->start();
    Changes total;
    const auto apply = [&](const RowRange& range) {
      const Changes changes = merge->apply(range);
      total = {total.inserted + changes.inserted, total.updated + changes.updated, total.deleted + changes.deleted};
    };
    if (careful) {
      bisect(
          connection_, 1, work.all().last,
          [&](std::int64_t first, std::int64_t count) { apply({first, first + count - 1}); },
          [&](std::int64_t row, const std::string& reason) {
            std::vector<Reject> refused{refused_by_database(decode_reject(work.record(row)), reason)};
            rejects_.add(refused);
          });
    } else {
      apply(work.all());
    }
    work.drop();
    counts_["inserted"] = total.inserted;
    counts_["updated"] = total.updated;
    counts_["deleted"] += total.deleted + absent;
    const std::int64_t applied = total.inserted + total.updated + total.deleted;
    counts_["unchanged"] =
        std::max<std::int64_t>(counts_["read"] - rejects_.count() - counts_["duplicate"] - applied, 0);
  }

  StepContext& context_;
  Connection& connection_;
  const LoadPlan& plan_;
  const LoadInput& input_;
  std::string name_;
  Table table_;
  PastLoads past_;
  RejectLog rejects_;
  Counts& counts_;
  std::optional<DateSpan> dates_;
  std::string date_condition_;
  bool remove_dates_ = false;
  Mapping mapping_;
};

}  // namespace

void prepare_load(StepContext& context, const LoadPlan& plan) {
  if (plan.mode == Mode::History) ensure_marks_table(context.warehouse());
  if (!plan.error_table.empty()) ensure_error_table(context.warehouse(), context.parameters.expand(plan.error_table));
}

void run_load(StepContext& context, const LoadPlan& plan, const LoadInput& input) { Load(context, plan, input).run(); }

}  // namespace etl::data
