// The first line names the tool: b, f, m or e. The script follows, and after a form feed the file that any RUN names.

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"
#include "teradata_script/bteq_script.hpp"
#include "teradata_script/charset.hpp"
#include "teradata_script/loader_script.hpp"

namespace etl::fuzz {
namespace {

// What a script asks for, as text that can be compared.
class ScriptDigest {
 public:
  ScriptDigest(char tool, const std::string& script, const std::string& included) {
    if (tool == 'b') {
      for (const data::BteqCommand& command : data::parse_bteq(script)) add_command(command);
      return;
    }
    const auto parse = tool == 'f' ? data::parse_fastload : tool == 'm' ? data::parse_mload : data::parse_fexp;
    for (const data::LoaderTask& task : parse(script, [&](const std::string& /*path*/) { return included; })) {
      log += task.echo + "\n";
      note(task.line);
      std::visit([&](const auto& work) { add(work); }, task.work);
    }
  }

  std::string text;
  std::string log;
  std::vector<std::string> passwords;

 private:
  ScriptDigest() = default;

  template <typename... Values>
  void note(const Values&... values) {
    (text.append(fmt::format("<{}> ", values)), ...);
    text += '\n';
  }

  void add_command(const data::BteqCommand& command) {
    log += command.echo + "\n";
    note(command.line, static_cast<int>(command.action), command.text, command.number.value_or(-1), command.severities);
    for (const data::BteqTest& test : command.conditions) {
      require(test.if_less || test.if_equal || test.if_greater, "a test can hold");
      note(test.value, test.if_less, test.if_equal, test.if_greater);
    }
    for (const data::Statement& statement : command.statements) note(statement.line, statement.text);
    add(command.logon);
  }

  void add(const data::Logon& logon) {
    note(logon.system, logon.user, logon.password);
    passwords.push_back(logon.password);
  }
  void add(const data::LogoffTask& task) { note(task.code); }
  void add(const data::SqlTask& task) { note(task.sql); }
  void add(const data::ExportTask& task) { note(task.path, task.row_limit.value_or(-1), join(task.queries, ";")); }

  void add(const data::LoadTask& task) {
    ScriptDigest own;
    own.add_load(task);
    text += own.text;
    if (task.source.empty()) return;
    ScriptDigest resumed;
    try {
      resumed.add_load(std::get<data::LoadTask>(data::parse_fastload(task.source).at(0).work));
    } catch (const Error& error) {
      resumed.text = error.what();
    }
    require_same(own.text, resumed.text, "a paused load is read back as it was");
  }

  void add_load(const data::LoadTask& task) {
    note(task.error_limit.value_or(-1));
    for (const data::LoadTarget& target : task.targets) note(target.table, target.bad_rows, target.key_violations);
    for (const data::Dml& statement : task.deletes) add_dml(statement, task, {});
    for (const auto& [feed, labels] : task.imports) {
      note(feed.path, feed.delimiter, static_cast<int>(feed.quote), feed.goes_on, feed.skip_records);
      for (const data::LayoutField& field : feed.fields) note(field.name, field.width, field.filler);
      for (const data::DmlLabel& label : labels) {
        for (const data::Dml& statement : label.statements) add_dml(statement, task, feed);
      }
    }
  }

  void add_dml(const data::Dml& statement, const data::LoadTask& task, const data::Feed& feed) {
    note(join(statement.fragments, "?"), statement.plain);
    std::size_t fields = 0;
    for (const data::Operand& operand : statement.operands) {
      note(operand.field, operand.pattern, operand.constant.value_or("null"), operand.column, operand.position);
      if (operand.field.empty()) continue;
      ++fields;
      require(std::ranges::count(feed.fields, operand.field, &data::LayoutField::name) > 0, "a field is defined");
    }
    require(statement.fragments.size() == fields + 1, "there is SQL around each field", text);
    require(statement.target < task.targets.size(), "a statement has a table");
  }
};

void check_windows_copy(char tool, const std::string& script, const std::string& included, const ScriptDigest& clean) {
  const auto saved = [](const std::string& text) { return boost::replace_all_copy(text, "\n", "\r\n"); };
  std::string text;
  try {
    text = ScriptDigest(tool, "\xEF\xBB\xBF" + saved(script), saved(included)).text;
  } catch (const Error& error) {
    text = error.what();
  }
  std::erase(text, '\r');
  require_same(clean.text, text, "a BOM and CRLF change nothing");
}

bool fuzz_teradata_script(std::string_view input) {
  const std::string_view tool = take_line(input);
  if (tool.empty()) return false;
  const std::string declared = data::declared_encoding(input);
  const std::string whole = data::decode_script(input, declared.empty() ? "utf-8" : declared);
  const std::string script = whole.substr(0, whole.find('\f'));
  const std::string included = whole.substr(std::min(script.size() + 1, whole.size()));
  data::is_bteq(script);
  const ScriptDigest digest(tool[0], script, included);
  require(data::is_valid_utf8(digest.log), "the log is text", digest.log);
  // The log leaves out CRs, which may part a second copy of the word.
  const std::string joined = boost::replace_all_copy(whole, "\r", "");
  for (const std::string& password : digest.passwords) {
    const bool unique = password.size() >= 6 && password.find_first_of(" ,/;") == std::string::npos &&
                        joined.find(password) == joined.rfind(password);
    require(!unique || digest.log.find(password) == std::string::npos, "the log has no password", digest.log);
  }
  if (whole.find_first_of("\r\xEF") == std::string::npos) check_windows_copy(tool[0], script, included, digest);
  return true;
}

const bool kTeradataScriptAdded = add_target("teradata_script", fuzz_teradata_script);

}  // namespace
}  // namespace etl::fuzz
