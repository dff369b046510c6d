#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/limits.hpp"
#include "rows/values.hpp"
#include "teradata_script/loader_parser.hpp"

namespace etl::data {
namespace {

FieldCondition read_condition(ScriptReader& in) {
  const bool bracketed = in.take("(");
  FieldCondition condition(1);
  for (;;) {
    FieldTest& test = condition.back().emplace_back(FieldTest{in.word()});
    test.equal = !in.take_any({"< >", "! =", "NE"});
    if (test.equal && !in.take_any({"=", "EQ"})) in.unsupported("a condition with " + shown(in.peek().text));
    test.value = read_compared(in);
    if (in.take("OR")) {
      condition.emplace_back();
    } else if (!in.take("AND")) {
      break;
    }
  }
  if (bracketed) in.expect(")");
  return condition;
}

// ET_name, in the table's own database.
std::string error_table_for(const std::string& table, std::string_view prefix) {
  const std::size_t start = table.ends_with('"') ? table.rfind('"', table.size() - 2) + 1 : table.rfind('.') + 1;
  return std::string(table).insert(start, prefix);
}

class MloadParser final : public LoaderParser {
 public:
  using LoaderParser::LoaderParser;

 private:
  struct PlacedField {
    LayoutField field;
    std::int64_t start = 0;  // from 1; 0 for "after the last"
  };

  bool in_task() const override { return task_.has_value(); }
  void close() override {
    if (task_) fail("line {}: .BEGIN MLOAD has no .END MLOAD", line_);
  }

  bool read_own(ScriptReader& in, const Statement& /*statement*/, bool dotted) override {
    if (!dotted) return read_undotted(in);
    if (in.take("BEGIN")) {
      begin(in);
    } else if (in.take("LAYOUT")) {
      layout_ = &(layouts_[in.word()] = {});
    } else if (in.keyword() == "FIELD" || in.keyword() == "FILLER") {
      read_field(in);
    } else if (in.take("DML LABEL")) {
      read_label(in);
    } else if (in.take("IMPORT")) {
      read_import(in);
    } else if (in.take("END MLOAD")) {
      end(in);
    } else {
      return false;
    }
    return true;
  }

  bool read_undotted(ScriptReader& in) {
    // A load is one transaction, so it never leaves a table locked.
    if (in.take("RELEASE MLOAD")) {
      in.skip_statement();
      return true;
    }
    if (!task_ || !is_dml_keyword(in.keyword())) return false;
    Dml statement = read_dml(in);
    statement.target = find_target(in, to_upper(statement.table));
    if (deleting_ && statement.verb != Dml::Verb::Delete) in.malformed("a delete task takes only a DELETE");
    if (!deleting_ && label_ == nullptr) in.malformed("the statement has no .DML LABEL");
    (deleting_ ? task_->deletes : label_->statements).push_back(std::move(statement));
    return true;
  }

  // Either may leave out the database.
  std::size_t find_target(const ScriptReader& in, const std::string& table) const {
    for (const bool exactly : {true, false}) {
      for (std::size_t i = 0; i < task_->targets.size(); ++i) {
        const std::string target = to_upper(task_->targets[i].table);
        if (exactly ? target == table : target.ends_with("." + table) || table.ends_with("." + target)) return i;
      }
    }
    in.malformed(table + " is not one of the TABLES of .BEGIN MLOAD");
  }

  void begin(ScriptReader& in) {
    close();
    deleting_ = in.take("DELETE");
    in.take("IMPORT");
    in.expect("MLOAD TABLES");
    line_ = in.line();
    task_.emplace();
    label_ = nullptr;
    do {
      const std::string table = in.name();
      task_->targets.push_back({table, error_table_for(table, "ET_"), error_table_for(table, "UV_")});
    } while (in.take(","));
    while (take_tuning(in) || read_task_option(in)) continue;
  }

  bool read_task_option(ScriptReader& in) {
    if (in.take("WORKTABLES")) {
      do in.name();
      while (in.take(","));
    } else if (in.take("ERRORTABLES")) {
      for (LoadTarget& target : task_->targets) {
        target.bad_rows = in.name();
        if (!deleting_ || in.peek().sort != Token::Sort::Space) {
          in.take(",");
          target.key_violations = in.name();
        }
        if (!in.take(",")) break;
      }
    } else if (in.take("ERRLIMIT")) {
      task_->error_limit = in.number();
      if (in.at_number()) task_->error_percent = static_cast<double>(in.number());
    } else {
      return false;
    }
    return true;
  }

  void read_field(ScriptReader& in) {
    if (layout_ == nullptr) in.malformed("the field has no .LAYOUT");
    const bool filler = in.word() == "FILLER";
    PlacedField placed{{.name = in.peek().text == "*" ? "" : in.word(), .filler = filler}};
    placed.start = in.take("*") ? 0 : in.number();
    placed.field.width = read_field_type(in);
    if (in.take("NULLIF")) placed.field.null_if = read_condition(in);
    in.take("DROP TRAILING BLANKS");
    layout_->push_back(std::move(placed));
  }

  void read_label(ScriptReader& in) {
    label_ = &(labels_[in.word()] = {});
    while (!in.done()) {
      if (in.take_any({"DO INSERT FOR MISSING UPDATE ROWS", "DO INSERT FOR ROWS"})) {
        label_->upsert = true;
        continue;
      }
      const bool marks = in.take("MARK");
      if (!marks && !in.take("IGNORE")) return;
      const bool missing = in.take("MISSING");
      if (!missing) in.expect("DUPLICATE");
      const bool only_updates = in.take("UPDATE");
      const bool only_deletes = in.take("DELETE");
      in.take("INSERT");
      in.expect("ROWS");
      if (missing && !only_deletes) label_->marks_missing_updates = marks;
      if (missing && !only_updates) label_->marks_missing_deletes = marks;
    }
  }

  // A start counts fields in VARTEXT, and bytes otherwise. What it passes over becomes a filler.
  static void lay_out(const ScriptReader& in, const std::vector<PlacedField>& layout, Feed& feed) {
    const bool fixed = feed.delimiter.empty();
    std::int64_t next = 1;
    for (const auto& [field, start] : layout) {
      if (start != 0 && start < next)
        in.unsupported(fmt::format("a field that overlaps another, as {} does,", field.name));
      if (std::cmp_greater(start, fixed ? std::size_t{1} << 20 : kMaxFields))
        in.malformed(fmt::format("the field {} starts too far in", field.name));
      while (next < start) {
        const std::int64_t gap = fixed ? start - next : 1;
        feed.fields.push_back({.width = static_cast<std::size_t>(gap), .filler = true});
        next += gap;
      }
      feed.fields.push_back(field);
      next += fixed ? static_cast<std::int64_t>(field.width) : 1;
    }
  }

  DmlLabel read_apply(ScriptReader& in) {
    const std::string name = in.word();
    const auto found = labels_.find(name);
    if (found == labels_.end() || found->second.statements.empty())
      in.malformed("there is no .DML LABEL " + name + " with a statement");
    DmlLabel label = found->second;
    const auto& all = label.statements;
    if (label.upsert && (all.size() != 2 || all[0].verb != Dml::Verb::Update || all[1].verb != Dml::Verb::Insert))
      in.malformed("the upsert " + name + " must have one UPDATE and then one INSERT");
    if (in.take("WHERE")) label.condition = read_condition(in);
    return label;
  }

  void read_import(ScriptReader& in) {
    if (!task_) in.malformed(".IMPORT comes before .BEGIN MLOAD");
    in.expect("INFILE");
    Import import{{.path = in.path()}};
    const std::vector<PlacedField>* layout = nullptr;
    bool has_format = false;
    while (!in.done()) {
      if (in.take("FORMAT")) {
        has_format = true;
        if (in.take("VARTEXT")) {
          read_vartext(in, import.feed);
        } else if (!in.take_any({"UNFORMAT", "UNFORMATTED", "TEXT"})) {
          in.unsupported("FORMAT " + to_upper(in.peek().text));
        }
      } else if (in.take("FROM")) {
        import.feed.skip_records = std::max<std::int64_t>(in.number() - 1, 0);
      } else if (in.take("LAYOUT")) {
        const std::string name = in.word();
        if (!layouts_.contains(name)) in.malformed("there is no .LAYOUT " + name);
        layout = &layouts_[name];
      } else if (in.take("APPLY")) {
        import.labels.push_back(read_apply(in));
      } else {
        in.finish();
      }
    }
    if (!has_format) in.unsupported("FORMAT FASTLOAD, which applies when none is given,");
    if (deleting_) import.labels = {{.statements = std::exchange(task_->deletes, {}), .marks_missing_deletes = false}};
    if (layout == nullptr || import.labels.empty()) in.malformed(".IMPORT needs a LAYOUT and an APPLY");
    lay_out(in, *layout, import.feed);
    complete_import(in, import);
    task_->imports.push_back(std::move(import));
  }

  void end(const ScriptReader& in) {
    if (!task_) in.malformed(".END MLOAD has no .BEGIN MLOAD");
    if (task_->imports.empty() && task_->deletes.empty()) in.malformed("the task has no .IMPORT and no DELETE");
    for (const Dml& statement : task_->deletes) {
      if (statement.fragments.size() > 1) in.malformed("the DELETE uses a field, but the task has no .IMPORT");
    }
    task_->ends = true;
    const std::string echo = ".BEGIN MLOAD TABLES " + task_->targets[0].table;
    add(line_, echo, *std::exchange(task_, std::nullopt));
  }

  std::optional<LoadTask> task_;
  int line_ = 1;
  bool deleting_ = false;
  std::map<std::string, std::vector<PlacedField>> layouts_;
  std::vector<PlacedField>* layout_ = nullptr;
  std::map<std::string, DmlLabel> labels_;
  DmlLabel* label_ = nullptr;
};

}  // namespace

std::vector<LoaderTask> parse_mload(std::string_view text, const ScriptFinder& find) {
  return MloadParser(find).parse(text);
}

}  // namespace etl::data
