#include "base/text.hpp"
#include "teradata_script/loader_parser.hpp"

namespace etl::data {
namespace {

class FastloadParser final : public LoaderParser {
 public:
  using LoaderParser::LoaderParser;

 private:
  bool is_one_line(const std::string& keyword) const override {
    return keyword != "BEGIN" && keyword != "DEFINE" && keyword != "DEF" && keyword != "INSERT";
  }
  bool in_task() const override { return task_.has_value(); }

  bool read_own(ScriptReader& in, const Statement& statement, bool /*dotted*/) override {
    const std::size_t start = in.mark();
    if (in.take("END LOADING")) {
      if (!task_) in.malformed("END LOADING has no BEGIN LOADING");
      task_->ends = true;
      close();
      return true;
    }
    if (take_tuning(in) || in.take("SHOW")) return true;
    if (!task_ && in.take_any({"DELETE FROM", "DELETE", "DEL FROM", "DEL"})) return read_delete(in, statement);
    if (!read_description(in)) return false;
    source_.append(in.since(start)).append("\n;\n");
    return true;
  }

  // DELETE table ALL is a command of FastLoad's own. Any other DELETE is SQL.
  bool read_delete(ScriptReader& in, const Statement& statement) {
    const std::string table = in.name();
    in.take("ALL");
    const std::string sql = in.done() ? "DELETE FROM " + table : std::string(statement.text);
    add(in.line(), in.done() ? sql : for_log(statement), SqlTask{sql, {"DELETE"}});
    in.skip_statement();
    return true;
  }

  // The commands that a paused job must remember.
  bool read_description(ScriptReader& in) {
    if (in.take("ERRLIMIT")) {
      error_limit_ = in.number();
    } else if (in.take("RECORD")) {
      feed_.skip_records = std::max<std::int64_t>(in.number() - 1, 0);
    } else if (in.take("SET RECORD")) {
      read_format(in);
    } else if (in.take_any({"DEFINE", "DEF"})) {
      read_definitions(in);
    } else if (in.take("CLEAR")) {
      feed_.fields.clear();
      feed_.path.clear();
    } else if (in.take("BEGIN LOADING")) {
      begin(in);
    } else if (in.keyword() == "INSERT" || in.keyword() == "INS") {
      read_insert(in);
    } else {
      return false;
    }
    return true;
  }

  void read_format(ScriptReader& in) {
    feed_.delimiter.clear();
    if (in.take("VARTEXT")) {
      read_vartext(in, feed_);
    } else if (!in.take_any({"UNFORMATTED", "TEXT"})) {
      in.unsupported("SET RECORD " + to_upper(in.peek().text));
    }
    has_format_ = true;
  }

  void read_definitions(ScriptReader& in) {
    for (; !in.done(); in.take(",")) {
      if (in.take_any({"FILE =", "DDNAME ="})) {
        feed_.path = in.path();
        continue;
      }
      if (in.take("INMOD =")) in.unsupported("INMOD");
      LayoutField& field = feed_.fields.emplace_back(LayoutField{in.word()});
      in.expect("(");
      field.width = read_field_type(in);
      if (in.take_any({", NULLIF =", ", NULLIF", "NULLIF =", "NULLIF"}))
        field.null_if = {{FieldTest{field.name, true, read_compared(in)}}};
      in.expect(")");
    }
  }

  void begin(ScriptReader& in) {
    LoadTarget target{in.name()};
    in.expect("ERRORFILES");
    target.bad_rows = in.name();
    in.take(",");
    target.key_violations = in.name();
    while (take_tuning(in)) continue;
    if (std::exchange(has_begun_, true)) in.unsupported("a second BEGIN LOADING in one script");
    line_ = in.line();
    task_ = LoadTask{.targets = {target}};
  }

  void read_insert(ScriptReader& in) {
    if (!task_) in.malformed("the INSERT comes before BEGIN LOADING");
    if (!has_format_) in.unsupported("the record format FORMATTED, which applies without SET RECORD,");
    if (feed_.path.empty()) in.malformed("no DEFINE names a FILE");
    Import import{feed_, {DmlLabel{{read_dml(in)}}}};
    if (!import.labels[0].statements[0].plain) in.unsupported("an expression in FastLoad's INSERT");
    complete_import(in, import);
    task_->imports.push_back(std::move(import));
  }

  void close() override {
    if (!task_) return;
    // FastLoad stops when it reaches its limit, and MultiLoad when it passes it.
    task_->error_limit = std::max<std::int64_t>(error_limit_ - 1, 0);
    task_->source = source_;
    const std::string echo = "BEGIN LOADING " + task_->targets[0].table;
    add(line_, echo, *std::exchange(task_, std::nullopt));
  }

  static constexpr std::int64_t kDefaultErrorLimit = 1'000'000;

  Feed feed_;
  bool has_format_ = false;
  bool has_begun_ = false;
  std::int64_t error_limit_ = kDefaultErrorLimit;
  std::optional<LoadTask> task_;
  int line_ = 1;
  std::string source_;
};

}  // namespace

std::vector<LoaderTask> parse_fastload(std::string_view text, const ScriptFinder& find) {
  return FastloadParser(find).parse(text);
}

}  // namespace etl::data
