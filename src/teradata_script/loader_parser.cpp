#include "teradata_script/loader_parser.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "formats/file_format.hpp"
#include "formats/limits.hpp"
#include "teradata_script/charset.hpp"

namespace etl::data {

std::size_t Feed::position(const std::string& field) const {
  const auto found = std::ranges::find(fields, field, &LayoutField::name);
  if (found == fields.end()) fail("no field is called {}", field);
  return found - fields.begin();
}

std::vector<LoaderTask> LoaderParser::parse(std::string_view text) {
  read_script(text);
  close();
  return std::move(tasks_);
}

void LoaderParser::read_script(std::string_view text) {
  bytes_ += text.size();
  if (bytes_ > kLargestScript) fail("the script is larger than the limit of {} MiB", kLargestScript >> 20);
  for (ScriptReader in(text); in.next_command(); in.finish()) read_command(in);
}

void LoaderParser::read_command(ScriptReader& in) {
  constexpr std::array<std::string_view, 22> kSql{
      "ALTER", "ANALYZE", "CALL",  "COLLECT", "COMMENT", "CREATE", "CT",  "DATABASE", "DEL", "DELETE", "DROP", "GRANT",
      "INS",   "INSERT",  "MERGE", "RENAME",  "REPLACE", "REVOKE", "SET", "TRUNCATE", "UPD", "UPDATE"};
  const std::string keyword = in.keyword();
  const bool dotted = in.at_dot();
  if (keyword == "LOGON") {
    in.take(".");
    in.expect("LOGON");
    Logon logon = in.logon();
    const std::string echo = "LOGON " + logon.shown();
    return add(in.line(), echo, std::move(logon));
  }
  const bool one_line = (dotted && is_one_line(keyword)) || keyword == "LOGOFF" || keyword == "QUIT";
  if (one_line) in.within_line();
  const Statement statement = one_line ? Statement{.line = in.line()} : in.within_statement();
  in.take(".");
  if (in.take_any({"LOGOFF", "QUIT"})) {
    close();
    add(in.line(), "LOGOFF", LogoffTask{in.at_number() ? in.number() : 0});
  } else if (in.take("RUN")) {
    run_file(in);
  } else if (in.take("SET SESSION CHARSET")) {
    take_charset(in);
  } else if (in.take("LOGTABLE")) {
    in.name();
  } else if (in.take_any({"DATEFORM ANSIDATE", "SHOW VERSIONS", "SHOW VERSION", "VERSION"}) ||
             read_own(in, statement, dotted)) {
    return;
  } else if (!dotted && std::ranges::count(kSql, keyword) > 0) {
    if (in_task()) in.malformed(keyword + " cannot stand between the BEGIN and the END of a task");
    add(in.line(), for_log(statement), SqlTask{std::string(statement.text), statement.words});
    in.skip_statement();
  } else {
    in.unsupported(keyword.empty() ? shown(in.peek().text) : (dotted ? "." : "") + keyword);
  }
}

void LoaderParser::run_file(ScriptReader& in) {
  in.take("FILE");
  in.take("=");
  const std::string path = in.path();
  if (!find_) in.unsupported("RUN, here,");
  if (++depth_ > kDeepestRun) in.malformed(fmt::format("files are run within files more than {} deep", kDeepestRun));
  try {
    read_script(find_(path));
  } catch (const Unsupported& error) {
    throw Unsupported(fmt::format("line {}: {}: {}", in.line(), path, error.what()));
  } catch (const Error& error) {
    in.malformed(fmt::format("{}: {}", path, error.what()));
  }
  --depth_;
}

std::size_t read_field_type(ScriptReader& in) {
  const bool varying = in.take_any({"VARCHAR", "CHARACTER VARYING", "CHAR VARYING"});
  if (!varying && !in.take_any({"CHARACTER", "CHAR"})) in.unsupported("a field of the type " + shown(in.peek().text));
  std::int64_t width = 1;
  if (in.take("(")) {
    width = in.number();
    in.expect(")");
  }
  if (width < 1 || std::cmp_greater(width, kLongestRecord)) in.malformed("a field cannot have that length");
  return varying ? 0 : static_cast<std::size_t>(width);
}

std::string read_compared(ScriptReader& in) {
  if (in.at_quote()) return std::string(without_trailing_spaces(in.quoted()));
  const std::string sign = in.take("-") ? "-" : "";
  return sign + std::to_string(in.number());
}

void read_vartext(ScriptReader& in, Feed& feed) {
  constexpr std::size_t kLongestDelimiter = 16;
  in.take("DELIMITER");
  feed.delimiter = in.at_quote() ? in.quoted() : in.take("TAB") ? "\t" : "|";
  if (feed.delimiter == "TAB" || feed.delimiter == "\\t") feed.delimiter = "\t";
  if (feed.delimiter.empty() || feed.delimiter.size() > kLongestDelimiter ||
      feed.delimiter.find_first_of("\r\n") != std::string::npos) {
    in.malformed(fmt::format("the delimiter must be 1 to {} bytes, with no line break", kLongestDelimiter));
  }
  for (;;) {
    if (in.take("NOSTOP")) {
      feed.goes_on = true;
    } else if (in.take_any({"QUOTE OPTIONAL", "QUOTE YES"})) {
      const std::string quote = in.at_quote() ? in.quoted() : "\"";
      if (quote.size() != 1 || feed.delimiter.find(quote) != std::string::npos) in.unsupported("that QUOTE");
      feed.quote = quote[0];
    } else if (!in.take_any({"DISPLAY_ERRORS", "DISPLAY ERRORS", "QUOTE NO"})) {
      return;
    }
  }
}

bool take_tuning(ScriptReader& in) {
  if (in.take("AMPCHECK")) {
    in.word();
    return true;
  }
  if (!in.take_any({"SESSIONS", "CHECKPOINT", "TENACITY", "SLEEP"})) return false;
  while (in.at_number() || in.peek().text == "*") in.token();
  return true;
}

void complete_import(const ScriptReader& in, Import& import) {
  const Feed& feed = import.feed;
  if (feed.fields.empty()) in.malformed("no field is defined");
  if (feed.fields.size() > kMaxFields) in.malformed(fmt::format("there are more than {} fields", kMaxFields));
  std::vector<std::string> sent;
  std::set<std::string> names;
  for (const LayoutField& field : feed.fields) {
    if (feed.delimiter.empty() && field.width == 0)
      in.unsupported(fmt::format("VARCHAR in records of fixed length, as for {},", field.name));
    if (!names.insert(field.name).second && !field.filler) in.malformed("two fields are called " + field.name);
    if (!field.filler) sent.push_back(field.name);
  }
  const auto need = [&](const std::string& field) {
    if (!field.empty() && !names.contains(field)) in.malformed("no field is called " + field);
  };
  const auto check = [&](const FieldCondition& condition) {
    for (const auto& group : condition) {
      for (const FieldTest& test : group) need(test.field);
    }
  };
  for (const LayoutField& field : feed.fields) check(field.null_if);
  for (DmlLabel& label : import.labels) {
    check(label.condition);
    for (Dml& statement : label.statements) {
      if (statement.whole_record) name_all_fields(statement, sent);
      for (const Operand& operand : statement.operands) need(operand.field);
    }
  }
}

}  // namespace etl::data
