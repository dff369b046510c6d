#include "loading/merge.hpp"

#include "loading/keyed_sql.hpp"

namespace etl::data {
namespace {

class InsertAll final : public Merge {
 public:
  explicit InsertAll(const MergeSetting& setting) : setting_(setting) {}

  Changes apply(const RowRange& range) override {
    Connection& connection = setting_.context.warehouse();
    const KeyedSql sql(connection, setting_.target.sql, setting_.work.sql(), setting_.mapping.keys);
    return {insert_select(connection, setting_.target.sql, sql.from_source(setting_.mapping.columns),
                          fmt::format("FROM {} etl_s WHERE {}", setting_.work.sql(), range.condition()))};
  }

 private:
  MergeSetting setting_;
};

class Upsert final : public Merge {
 public:
  // The database's own upsert checks each row as a new one first, which one that lacks columns might not pass.
  explicit Upsert(const MergeSetting& setting)
      : setting_(setting),
        sql_(setting.context.warehouse(), setting.target.sql, setting.work.sql(), setting.mapping.keys),
        native_(setting.mapping.columns.size() == setting.target.columns.size() && !setting.other_columns().empty() &&
                upserts_natively(setting.context.warehouse(), setting.context.parameters.expand(setting.plan.table),
                                 setting.mapping.keys)) {}

  Changes apply(const RowRange& range) override {
    Changes changes;
    if (setting_.mapping.flagged) changes.deleted = sql_.remove({.when = MergeSetting::deleting(range)});
    const std::int64_t kept = setting_.work.count_kept(range);
    if (native_) {
      changes.inserted = kept - sql_.upsert(setting_.mapping.columns, setting_.kept(range));
    } else {
      sql_.update(sql_.from_source(setting_.other_columns()), {.when = setting_.kept(range)});
      changes.inserted = sql_.insert_missing(sql_.from_source(setting_.mapping.columns), {.when = setting_.kept(range)},
                                             setting_.work.input_order());
    }
    // Databases disagree on whether a row that was set to the values it had counts as updated.
    changes.updated = kept - changes.inserted;
    return changes;
  }

 private:
  MergeSetting setting_;
  KeyedSql sql_;
  bool native_;
};

}  // namespace

std::string MergeSetting::kept(const RowRange& range) const {
  return range.condition() + (mapping.flagged ? " AND etl_s.etl_action NOT IN ('D', 'd')" : "");
}

std::unique_ptr<Merge> make_merge(const MergeSetting& setting) {
  if (setting.plan.mode == Mode::History) return make_history_merge(setting);
  if (setting.plan.mode == Mode::Upsert) return std::make_unique<Upsert>(setting);
  return std::make_unique<InsertAll>(setting);
}

}  // namespace etl::data
