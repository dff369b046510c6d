#include "teradata_script/script_reader.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rows/values.hpp"

namespace etl::data {
namespace {

using Sort = Token::Sort;
constexpr auto kNowhere = std::string_view::npos;

std::string_view plain_text(std::string_view text) {
  if (text.size() > kLargestScript) fail("the script is larger than the limit of {} MiB", kLargestScript >> 20);
  text = without_bom(text);
  return text.ends_with('\x1A') ? text.substr(0, text.size() - 1) : text;
}

std::string word_after_dot(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(std::min(text.find_first_not_of(" \t", 1), text.size()));
  return to_upper({text.begin(), std::ranges::find_if_not(text, is_word_byte)});
}

// The tokenizer's message goes on to quote the script.
[[noreturn]] void rethrow_without_quote(const Error& error) {
  constexpr std::string_view kEnd = "is never closed";
  const std::string_view message = error.what();
  const std::size_t at = message.find(kEnd);
  fail("{}", at == kNowhere ? message : message.substr(0, at + kEnd.size()));
}

}  // namespace

const Syntax& script_syntax() {
  static constexpr Dialect kDialect{.dollar_quotes = true};
  static const Syntax kSyntax{kDialect, [] { return false; }};
  return kSyntax;
}

std::string for_log(const Statement& statement) {
  const bool about_accounts = std::ranges::any_of(statement.words, [](const std::string& word) {
    return word == "USER" || word == "ROLE" || word == "GRANT" || word == "SET" || word == "SERVER";
  });
  // Then it has no comment, CR or password to leave out.
  if (!about_accounts && std::ranges::none_of(statement.text, [](char c) { return c == '-' || c == '/' || c == '\r'; }))
    return std::string(statement.text);
  std::string text;
  for (std::size_t at = 0; at < statement.text.size();) {
    const Token token = token_at(statement.text, at, script_syntax());
    at += token.text.size();
    if (token.text != "\r") text += token.sort == Sort::Space && token.text.size() > 1 ? " " : token.text;
    const std::string word = token.sort == Sort::Word && about_accounts ? to_upper(token.text) : "";
    if (word == "PASSWORD" || word == "IDENTIFIED") return text + " ...";
  }
  return text;
}

std::string unquoted(const Token& token) {
  std::string text;
  const std::string_view inside = token.inside();
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == token.text[0] ? 2 : 1) text += inside[i];
  return text;
}

ScriptReader::ScriptReader(std::string_view text) : text_(plain_text(text)), statements_(text_, script_syntax()) {
  if (text_.starts_with("\xEF\xBB\xBF") || text_.ends_with('\x1A')) fail("the script is not plain text");
}

Token ScriptReader::token_here() const {
  try {
    return token_at(text_, position_, script_syntax());
  } catch (const Error& error) {
    rethrow_without_quote(error);
  }
}

bool ScriptReader::next_command() {
  end_ = text_.size();
  while (position_ < end_) {
    const Token token = token_here();
    if (token.sort != Sort::Space && token.text != ";") break;
    position_ += token.text.size();
  }
  line_ += static_cast<int>(std::ranges::count(text_.substr(counted_, position_ - counted_), '\n'));
  counted_ = position_;
  return position_ < end_;
}

std::string ScriptReader::keyword() const { return word_after_dot(rest()); }

std::size_t ScriptReader::line_end() {
  if (position_ < known_line_.first || position_ > known_line_.second)
    known_line_ = {position_, std::min(text_.find('\n', position_), text_.size())};
  return known_line_.second;
}

void ScriptReader::within_line() { end_ = line_end(); }

Statement ScriptReader::within_statement() {
  Statement statement;
  try {
    statements_.skip_to(position_);
    statement = statements_.next().value_or(Statement());
  } catch (const Error& error) {
    rethrow_without_quote(error);
  }
  if (statement.text.data() != text_.data() + position_)
    malformed("a line of just GO or / is not Teradata's; remove it");
  end_ = position_ + statement.text.size();
  refuse_swallowed_command(statement);
  // A script that was cut short must not run half a statement.
  const std::size_t after = statements_.position();
  if (after == end_ || text_[after - 1] != ';') malformed("the statement has no semicolon at its end");
  return statement;
}

// Sent as part of the SQL, the check of an error would be lost, and a password shown.
void ScriptReader::refuse_swallowed_command(const Statement& statement) const {
  constexpr std::array<std::string_view, 19> kCommands{"IF",  "QUIT",   "EXIT",   "GOTO",   "LABEL", "LOGOFF", "RUN",
                                                       "SET", "EXPORT", "IMPORT", "END",    "OS",    "BEGIN",  "WIDTH",
                                                       "DML", "LAYOUT", "FIELD",  "FILLER", "REMARK"};
  if (statement.text.find('\n') == kNowhere) return;
  bool line_start = false;
  for (std::size_t at = 0; at < statement.text.size();) {
    const Token token = token_at(statement.text, at, script_syntax());
    const std::string word = line_start ? word_after_dot(statement.text.substr(at)) : "";
    const bool is_logon = word == "LOGON" && (token.text == "." || statement.text.substr(at + 5, 1) == " ");
    if (is_logon || (token.text == "." && std::ranges::count(kCommands, word) > 0))
      malformed(fmt::format("the statement has no semicolon before the command {}", word));
    line_start = token.text == "\n" || (line_start && token.sort == Sort::Space);
    at += token.text.size();
  }
}

void ScriptReader::finish() {
  if (!done()) unsupported(shown(peek().text) + " here");
}

bool ScriptReader::more_on_line() {
  position_ = statements_.position();
  within_line();
  return !done() && !at_dot();
}

bool ScriptReader::done() {
  while (position_ < end_) {
    const Token token = token_here();
    if (token.sort != Sort::Space) return token.text == ";";
    position_ += token.text.size();
  }
  return true;
}

Token ScriptReader::peek() { return done() ? Token{Sort::Space} : token_here(); }

Token ScriptReader::token() {
  const Token next = peek();
  position_ += next.text.size();
  return next;
}

bool ScriptReader::take(std::string_view phrase) {
  const std::size_t start = position_;
  while (!phrase.empty()) {
    const std::string_view part = phrase.substr(0, phrase.find(' '));
    if (const std::string_view found = token().text; found.size() != part.size() || to_upper(found) != part) {
      position_ = start;
      return false;
    }
    phrase.remove_prefix(std::min(part.size() + 1, phrase.size()));
  }
  return true;
}

bool ScriptReader::take_any(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return take(phrase); });
}

void ScriptReader::expect(std::string_view phrase) {
  if (!take(phrase)) expected(phrase);
}

std::string ScriptReader::word() {
  if (peek().sort != Sort::Word) expected("a name");
  return to_upper(token().text);
}

std::string ScriptReader::name() {
  std::string whole;
  for (;;) {
    if (peek().sort != Sort::Word && peek().sort != Sort::Name) expected("a name");
    whole += token().text;
    const std::size_t after = position_;
    if (!take(". *") && take(".")) {
      whole += '.';
      continue;
    }
    position_ = after;
    return whole;
  }
}

bool ScriptReader::at_number() { return peek().sort == Sort::Word && all_digits(peek().text); }

std::int64_t ScriptReader::number() {
  const auto value = at_number() ? parse_integer(peek().text) : std::nullopt;
  if (!value) expected("a number");
  token();
  return *value;
}

bool ScriptReader::at_quote() { return peek().sort == Sort::Text || peek().sort == Sort::Name; }

std::string ScriptReader::quoted() {
  if (!at_quote()) expected("a text in quotes");
  return unquoted(token());
}

std::string ScriptReader::path() {
  if (at_quote()) return quoted();
  if (done()) expected("a file's name");
  const std::size_t start = position_;
  position_ = std::min(text_.find_first_of(" \t\r\n,;", start), end_);
  return std::string(since(start));
}

std::string ScriptReader::rest_of_line() {
  const std::size_t start = std::exchange(position_, line_end());
  return std::string(trim(since(start)));
}

std::string ScriptReader::logon_part(std::string_view stops) {
  position_ = std::min(text_.find_first_not_of(" \t", position_), end_);
  if (position_ < end_ && rest()[0] == '"') return quoted();
  const std::size_t start = position_;
  position_ = std::min(text_.find_first_of(stops, start), end_);
  return std::string(trim(since(start)));
}

Logon ScriptReader::logon() {
  within_line();
  Logon logon{.user = logon_part("/,;")};
  if (rest().starts_with('/')) {
    ++position_;
    logon.system = std::exchange(logon.user, logon_part(",;"));
  }
  if (logon.user.find_first_of(" \t") != kNowhere) malformed("a logon is written as system/user,password");
  const bool has_comma = rest().starts_with(',');
  if (has_comma) {
    ++position_;
    logon.password = logon_part(",;");
  }
  // What lies between is the account.
  position_ = std::min(text_.substr(0, end_).find(';', position_), end_);
  const bool ended = position_ < end_;
  if (position_ + 1 < end_ && std::string_view(" \t\r;").find(text_[position_ + 1]) == kNowhere)
    malformed("a blank must follow the logon's semicolon; a password that has one needs double quotes");
  // The original prompts for what is missing, and a piped script answers on the next line.
  const std::size_t after = position_;
  if (!ended && logon.password.empty() && position_ < text_.size()) {
    ++position_;
    const std::string answer = rest_of_line();
    if (split_words(answer).size() == 1 && !answer.starts_with('.') && (has_comma || !answer.ends_with(';'))) {
      logon.password = answer.substr(0, answer.find_last_not_of(';') + 1);
    } else {
      position_ = after;
    }
  }
  return logon;
}

void ScriptReader::expected(std::string_view what) {
  malformed(fmt::format("expected {}, not {}", what, done() ? "the end of the command" : shown(peek().text)));
}

void ScriptReader::malformed(std::string_view problem) const { fail("line {}: {}", line_, problem); }

void ScriptReader::unsupported(std::string_view what) const {
  throw Unsupported(fmt::format("line {}: {} is not supported", line_, what));
}

}  // namespace etl::data
