#include "teradata_script/bteq_script.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rows/values.hpp"
#include "teradata_script/charset.hpp"

namespace etl::data {
namespace {

using Action = BteqCommand::Action;

class BteqParser {
 public:
  explicit BteqParser(std::string_view text) : in_(text) {}

  std::vector<BteqCommand> parse() {
    std::vector<BteqCommand> commands;
    while (in_.next_command()) {
      if (in_.peek().text == "*") {
        in_.rest_of_line();
        continue;
      }
      command_ = {.line = in_.line()};
      while (!read_command()) {
        if (!in_.next_command()) in_.malformed("nothing follows THEN");
      }
      commands.push_back(std::move(command_));
    }
    return commands;
  }

 private:
  // False after an IF, whose command is still to come.
  bool read_command() {
    constexpr std::array<std::string_view, 6> kWithoutDot{"LOGON", "LOGOFF", "QUIT", "EXIT", "GOTO", "LABEL"};
    const std::string keyword = in_.keyword();
    if (!in_.at_dot() && std::ranges::count(kWithoutDot, keyword) == 0) {
      read_request();
      return true;
    }
    const std::size_t start = in_.mark();
    in_.within_line();
    in_.take(".");
    if (in_.take("IF")) {
      read_test();
      command_.echo.append(in_.since(start)).push_back(' ');
      return false;
    }
    if (in_.take("LOGON")) {
      command_.action = Action::Logon;
      command_.logon = in_.logon();
      command_.echo += ".LOGON " + command_.logon.shown();
    } else if (in_.take("OS")) {
      command_.action = Action::Shell;
      command_.text = in_.rest_of_line();
      command_.echo += ".OS";
    } else {
      read_words(keyword);
      command_.echo += trim(in_.since(start));
      in_.finish();
    }
    return true;
  }

  // A semicolon ends a request only if it is the last thing on its line.
  void read_request() {
    command_.action = Action::Request;
    do {
      in_.next_command();
      const Statement& statement = command_.statements.emplace_back(in_.within_statement());
      if (in_.keyword() == "USING") in_.unsupported("USING");
      const char first = static_cast<char>(statement.text[0] | 0x20);
      if (statement.text[0] == '=') in_.unsupported("=, which repeats a request,");
      // As with a wide space before a dot command, which would go to the database and fail unnoticed.
      if ((first < 'a' || first > 'z') && statement.text[0] != '(' && statement.text[0] != '$')
        in_.malformed("it starts with a character that begins neither a command nor a statement");
      command_.echo += (command_.statements.size() > 1 ? "\n" : "") + for_log(statement) + ";";
    } while (in_.more_on_line());
  }

  std::optional<BteqStatus> take_status() {
    if (in_.take("ERRORCODE")) return BteqStatus::ErrorCode;
    if (in_.take("ERRORLEVEL")) return BteqStatus::ErrorLevel;
    if (in_.take("ACTIVITYCOUNT")) return BteqStatus::ActivityCount;
    return std::nullopt;
  }

  void read_test() {
    const auto status = take_status();
    if (!status) in_.unsupported(".IF on " + shown(in_.peek().text));
    BteqTest test{.status = *status};
    if (in_.take_any({"< >", "! =", "~ =", "^ =", "NE"})) {
      test.if_less = test.if_greater = true;
    } else {
      const std::string word = to_upper(in_.peek().text);
      test.if_less = in_.take_any({"<", "LT", "LE"});
      test.if_greater = !test.if_less && in_.take_any({">", "GT", "GE"});
      test.if_equal = word == "LE" || word == "GE" || in_.take_any({"=", "EQ"});
      if (!test.if_less && !test.if_greater && !test.if_equal) in_.expect("=");
    }
    test.value = in_.number();
    in_.expect("THEN");
    command_.conditions.push_back(test);
  }

  void set(Action action, std::string text = {}, std::optional<std::int64_t> number = {}) {
    command_.action = action;
    command_.text = std::move(text);
    command_.number = number;
  }

  void read_words(const std::string& keyword) {
    if (in_.take("LOGOFF")) return set(Action::Logoff);
    if (in_.take("GOTO")) return set(Action::Goto, in_.word());
    if (in_.take("LABEL")) return set(Action::Label, in_.word());
    if (in_.take("REMARK")) return set(Action::Remark, in_.at_quote() ? in_.quoted() : in_.rest_of_line());
    if (in_.take("RUN")) return set(Action::Run, file());
    if (in_.take("EXPORT")) return read_export();
    if (in_.take_any({"QUIT", "EXIT"})) return read_quit();
    const bool says_set = in_.take("SET");
    if (!read_setting()) in_.unsupported(says_set ? ".SET " + shown(in_.peek().text) + " in this form" : "." + keyword);
  }

  std::string file() {
    in_.expect("FILE");
    in_.take("=");
    return in_.path();
  }

  void read_quit() {
    const bool bracketed = in_.take("(");
    set(Action::Quit, {}, in_.at_number() ? std::optional(in_.number()) : std::nullopt);
    if (!command_.number) command_.status = take_status().value_or(BteqStatus::ErrorLevel);
    if (bracketed) in_.expect(")");
  }

  void read_export() {
    if (in_.take("RESET")) return set(Action::Export);
    in_.take_any({"REPORT", "REPORTWIDE"});
    if (to_upper(in_.peek().text) != "FILE") in_.unsupported(".EXPORT " + shown(in_.peek().text));
    set(Action::Export, file());
    if (command_.text.empty()) in_.malformed("the file has no name");
    for (in_.take(","); !in_.done(); in_.take(",")) {
      if (in_.take_any({"LIMIT =", "LIMIT"})) {
        command_.number = in_.number();
      } else if (!in_.take_any({"OPEN", "CLOSE", "NOBOM"})) {
        return;
      }
    }
  }

  bool read_setting() {
    if (in_.take("MAXERROR")) {
      set(Action::MaxError, {}, in_.number());
    } else if (in_.take("ERRORLEVEL")) {
      read_severities();
    } else if (in_.take("SEPARATOR")) {
      constexpr std::int64_t kWidest = 254;
      set(Action::Separator, in_.at_quote() ? in_.quoted() : std::string(std::min(in_.number(), kWidest), ' '));
      in_.take("ALL");
    } else if (in_.take_any({"NULL AS", "NULL"})) {
      set(Action::NullText, in_.quoted());
    } else if (in_.take("TITLEDASHES")) {
      set(Action::TitleDashes, {}, in_.take("OFF") ? 0 : 1);
      in_.take("ON");
    } else if (in_.take("RETLIMIT")) {
      const std::int64_t rows = in_.take("*") ? 0 : in_.number();
      set(Action::RowLimit, {}, rows > 0 ? std::optional(rows) : std::nullopt);
      in_.take("*");
    } else if (in_.take("SESSION CHARSET")) {
      take_charset(in_);
    } else {
      return read_idle_setting();
    }
    return true;
  }

  // These ask for what is so anyway, or change no result.
  bool read_idle_setting() {
    if (in_.take_any({"WIDTH", "SESSIONS", "PAGELENGTH", "SESSION RESPBUFLEN"})) {
      in_.take("=");
      in_.word();
    } else if (in_.take_any({"ECHOREQ", "QUIET", "RETRY", "LOGONPROMPT", "ERROROUT", "TIMEMSG", "LOGMECH"})) {
      if (!in_.done()) in_.word();
    } else if (in_.take_any({"FOLDLINE OFF", "SIDETITLES OFF", "FORMAT OFF", "RECORDMODE OFF", "INDICDATA OFF",
                             "PAGEBREAK OFF", "UNDERLINE OFF", "SKIPLINE OFF", "SUPPRESS OFF", "OMIT OFF", "HEADING ''",
                             "FOOTING ''", "RTITLE ''"})) {
      in_.take("ALL");
    } else {
      return in_.take_any({"SESSION TRANSACTION BTET", "SESSION TRANS BTET", "SESSION SQLFLAG NONE", "ERRORLEVEL ON"});
    }
    return true;
  }

  void read_severities() {
    if (in_.take("ON")) return;
    set(Action::Severity);
    for (;;) {
      std::vector<std::int64_t> codes;
      const bool list = in_.take("(");
      do {
        codes.push_back(in_.take("UNKNOWN") ? BteqCommand::kOtherCodes : in_.number());
      } while (list && in_.take(","));
      if (list) in_.expect(")");
      in_.expect("SEVERITY");
      const std::int64_t severity = in_.number();
      for (const std::int64_t code : codes) command_.severities.emplace_back(code, severity);
      if (!in_.take(",")) return;
      in_.next_command();
      in_.within_line();
    }
  }

  ScriptReader in_;
  BteqCommand command_;
};

}  // namespace

bool is_bteq(std::string_view text) try {
  for (Script script(text, script_syntax());;) {
    // The rest of a dot command's line need not be SQL, so the start of each statement is looked at first.
    const std::string_view rest = without_bom(text).substr(script.position());
    std::size_t at = 0;
    for (Token token; at < rest.size(); at += token.text.size()) {
      token = token_at(rest, at, script_syntax());
      if (token.sort != Token::Sort::Space && token.text != ";") break;
    }
    if (rest.substr(at).starts_with('*')) return true;
    if (at + 1 < rest.size() && rest[at] == '.' && is_word_byte(rest[at + 1]) && !is_digit(rest[at + 1])) return true;
    if (!script.next()) return false;
  }
} catch (const Error&) {
  return false;
}

std::vector<BteqCommand> parse_bteq(std::string_view text) { return BteqParser(text).parse(); }

}  // namespace etl::data
