// A version of a row holds from its start date up to, but not including, its end date. Everything that a date's load
// does carries that date as a start or an end, so the latest date can be undone exactly; an earlier one cannot.

#include "loading/keyed_sql.hpp"
#include "loading/marks.hpp"
#include "loading/merge.hpp"

namespace etl::data {
namespace {

constexpr const char* kByHand = "by hand";
constexpr const char* kBySeveral = "several";

class History : public Merge {
 public:
  History(const MergeSetting& setting, Table ended_in)
      : setting_(setting),
        connection_(setting.context.warehouse()),
        table_(setting.target.sql),
        ended_in_(std::move(ended_in)),
        date_(setting.context.date()),
        sql_(connection_, table_, setting.work.sql(), setting.mapping.keys) {
    const Field& start = date_field(setting.target, setting.plan.history.start_column);
    const Field& end = date_field(ended_in_, setting.plan.history.end_column);
    start_ = connection_.quote(start.name);
    end_ = connection_.quote(end.name);
    today_ = day_literal(date_.iso(), start);
    ends_today_ = day_literal(date_.iso(), end);
    open_end_ = setting.plan.history.open_end ? day_literal(*setting.plan.history.open_end, end) : "NULL";
    starts_today_ = fmt::format("{}.{} = {}", table_, start_, today_);
  }

  std::int64_t start() final {
    take_date();
    return setting_.plan.history.full ? end_absent() : 0;
  }

 protected:
  virtual void undo_today() = 0;
  // Ends the versions whose key the input lacks.
  virtual std::int64_t end_absent() = 0;

  std::string changed(const RowRange& range) const {
    return setting_.kept(range) + " AND " + sql_.differs(setting_.mapping.compared);
  }
  std::string is_open() const {
    return fmt::format("{}.{} {} {}", ended_in_.sql, end_, open_end_ == "NULL" ? "IS" : "=", open_end_);
  }
  Assignments new_version(const Schema& columns) const {
    Assignments values = sql_.from_source(columns);
    values.emplace_back(start_, today_);
    return values;
  }

  MergeSetting setting_;
  Connection& connection_;
  std::string table_;
  Table ended_in_;  // the table that holds ended versions
  Date date_;
  KeyedSql sql_;
  std::string start_, end_, today_, ends_today_, open_end_, starts_today_;
  bool has_today_ = false;  // versions of this date stay in place, and this input comes on top of them

 private:
  // SQLite compares timestamps as text.
  static std::string day_literal(const std::string& day, const Field& field) {
    return "'" + day + (field.type.kind == Kind::Timestamp ? " 00:00:00'" : "'");
  }

  // For a table that was filled some other way.
  std::optional<Mark> find_latest_date() const {
    const Value started = connection_.value(fmt::format("SELECT MAX({}) FROM {}", start_, table_));
    const Value ended =
        connection_.value(fmt::format("SELECT MAX({}) FROM {} WHERE NOT ({})", end_, ended_in_.sql, is_open()));
    if (!started && !ended) return std::nullopt;
    return Mark{std::max(started, ended)->substr(0, 10), kBySeveral};
  }

  void take_date() {
    const std::string name = "history " + setting_.target.name;
    const std::string& job = setting_.context.request.key.job;
    const std::string today = date_.iso();
    std::optional<Mark> latest = take_mark(connection_, name);
    if (!latest) latest = find_latest_date();
    if (latest && latest->value >= today && !connection_.has_rows(table_) && !connection_.has_rows(ended_in_.sql))
      latest.reset();
    if (latest && latest->value > today) {
      fail(
          "the history in {} has reached {}, so {} cannot be loaded into it; only the latest date can be rerun. To "
          "rebuild it, empty it and load every date in order",
          setting_.target.name, latest->value, today);
    }
    const bool full = setting_.plan.history.full;
    const bool first_load = setting_.past.current.empty();
    if (full && !first_load)
      fail("full input must come in one delivery, or each part would end the keys of the others");
    Mark mark{today, job.empty() ? kByHand : job};
    if (latest && latest->value == today) {
      const bool all_ours = latest->set_by == mark.set_by;
      if (full || (all_ours && first_load && !job.empty())) {
        setting_.context.log("undoing the earlier load of {} into {}", today, setting_.target.name);
        undo_today();
      } else if (first_load && setting_.past.is_rerun()) {
        fail("others have changed the history in {} for {} too, so this job's part cannot be undone for a rerun",
             setting_.target.name, today);
      } else {
        has_today_ = true;
        if (!all_ours) mark.set_by = kBySeveral;
      }
    }
    set_mark(connection_, name, mark);
  }
};

// Every version is in one table, and the current one has the open end.
class OneTable final : public History {
 public:
  explicit OneTable(const MergeSetting& setting) : History(setting, setting.target) {}

  Changes apply(const RowRange& range) override {
    Changes changes;
    if (setting_.mapping.flagged) changes.deleted = end_versions(MergeSetting::deleting(range));
    changes.updated = end_versions(changed(range));
    Assignments values = new_version(setting_.mapping.columns);
    values.emplace_back(end_, open_end_);
    changes.inserted = sql_.insert_missing(values, {is_open(), setting_.kept(range)}) - changes.updated;
    return changes;
  }

 private:
  std::int64_t end_versions(const std::string& when) const {
    // A version that would end on the day it starts never held.
    const std::int64_t dropped = has_today_ ? sql_.remove({is_open() + " AND " + starts_today_, when}) : 0;
    return dropped + sql_.update({{end_, ends_today_}}, {is_open(), when});
  }

  void undo_today() override {
    connection_.execute(fmt::format("DELETE FROM {} WHERE {}", table_, starts_today_));
    connection_.execute(fmt::format("UPDATE {0} SET {1} = {2} WHERE {1} = {3}", table_, end_, open_end_, ends_today_));
  }

  std::int64_t end_absent() override {
    return connection_.execute(
        fmt::format("UPDATE {} SET {} = {} WHERE {} AND {}", table_, end_, ends_today_, is_open(), sql_.absent()));
  }
};

// The table holds the current versions, and another the ended ones.
class TwoTables final : public History {
 public:
  explicit TwoTables(const MergeSetting& setting)
      : History(setting, describe_table(setting.context.warehouse(),
                                        setting.context.parameters.expand(setting.plan.history.table))) {
    for (const Field& field : setting.target.columns) ended_in_.position(field.name);
    if (find_field(setting.target.columns, setting.plan.history.end_column)) {
      fail("{} holds only current rows, so it must not have the column {}", setting.target.name,
           setting.plan.history.end_column);
    }
    ended_ = sql_.from_table(setting.target.columns);
    ended_.emplace_back(end_, ends_today_);
  }

  Changes apply(const RowRange& range) override {
    Changes changes;
    const std::string held = "NOT (" + starts_today_ + ")";
    if (setting_.mapping.flagged) {
      sql_.copy_to(ended_in_.sql, ended_, {held, MergeSetting::deleting(range)});
      changes.deleted = sql_.remove({.when = MergeSetting::deleting(range)});
    }
    sql_.copy_to(ended_in_.sql, ended_, {held, changed(range)});
    changes.updated = sql_.update(new_version(setting_.other_columns()), {.when = changed(range)});
    changes.inserted = sql_.insert_missing(new_version(setting_.mapping.columns), {.when = setting_.kept(range)},
                                           setting_.work.input_order());
    return changes;
  }

 private:
  // Rows are updated where they can be, since other tables may refer to them.
  void undo_today() override {
    const KeyedSql back(connection_, table_, ended_in_.sql, setting_.mapping.keys);
    const std::string ended_today = fmt::format("etl_s.{} = {}", end_, ends_today_);
    back.update(back.from_source(without_fields(setting_.target.columns, setting_.mapping.keys)),
                {.when = ended_today});
    connection_.execute(fmt::format("DELETE FROM {} WHERE {}", table_, starts_today_));
    back.insert_missing(back.from_source(setting_.target.columns), {.when = ended_today});
    connection_.execute(fmt::format("DELETE FROM {} WHERE {} = {}", ended_in_.sql, end_, ends_today_));
  }

  std::int64_t end_absent() override {
    const std::string gone = fmt::format("FROM {} WHERE {}", table_, sql_.absent());
    return insert_select(connection_, ended_in_.sql, ended_, gone) == 0 ? 0 : connection_.execute("DELETE " + gone);
  }

  Assignments ended_;
};

}  // namespace

std::unique_ptr<Merge> make_history_merge(const MergeSetting& setting) {
  if (setting.plan.history.table.empty()) return std::make_unique<OneTable>(setting);
  return std::make_unique<TwoTables>(setting);
}

}  // namespace etl::data
