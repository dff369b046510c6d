#include "base/text.hpp"
#include "teradata_script/loader_parser.hpp"

namespace etl::data {
namespace {

class FexpParser final : public LoaderParser {
 public:
  using LoaderParser::LoaderParser;

 private:
  bool in_task() const override { return task_.has_value(); }
  void close() override {
    if (task_) fail("line {}: .BEGIN EXPORT has no .END EXPORT", line_);
  }

  bool read_own(ScriptReader& in, const Statement& statement, bool dotted) override {
    if (dotted && in.take("BEGIN EXPORT")) {
      close();
      line_ = in.line();
      task_.emplace();
      while (take_tuning(in) || in.take_any({"SPOOL", "NOSPOOL", "NOSPOOLONLY"})) continue;
      return true;
    }
    if (!task_) return false;
    if (!dotted) {
      if (!in.take_any({"SELECT", "SEL", "WITH", "LOCKING", "LOCK", "("})) return false;
      task_->queries.emplace_back(statement.text);
      echo_ += for_log(statement) + ";\n";
      in.skip_statement();
    } else if (in.take("EXPORT")) {
      read_destination(in);
    } else if (in.take("END EXPORT")) {
      if (task_->path.empty() || task_->queries.empty()) in.malformed("the task needs an .EXPORT and a SELECT");
      add(line_, std::exchange(echo_, {}), *std::exchange(task_, std::nullopt));
    } else {
      return false;
    }
    return true;
  }

  void read_destination(ScriptReader& in) {
    in.expect("OUTFILE");
    task_->path = in.path();
    bool text = false;
    while (!in.done()) {
      if (in.take("FORMAT")) {
        text = in.take("TEXT");
        if (!text) in.unsupported("FORMAT " + to_upper(in.peek().text));
      } else if (in.take("OUTLIMIT")) {
        task_->row_limit = in.number();
      } else if (in.take("BLOCKSIZE")) {
        in.number();
      } else if (!in.take("MODE RECORD")) {
        in.unsupported(in.take("MODE") ? "MODE " + to_upper(in.peek().text) : to_upper(in.peek().text));
      }
    }
    if (!text) in.unsupported("Teradata's binary format, which applies without FORMAT TEXT,");
  }

  std::optional<ExportTask> task_;
  std::string echo_;
  int line_ = 1;
};

}  // namespace

std::vector<LoaderTask> parse_fexp(std::string_view text, const ScriptFinder& find) {
  return FexpParser(find).parse(text);
}

}  // namespace etl::data
