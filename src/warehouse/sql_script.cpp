#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "rows/values.hpp"
#include "warehouse/sql_hint.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kLeadingWords = 8;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view word_at(const Statement& statement, std::size_t index) {
  return index < statement.words.size() ? std::string_view(statement.words[index]) : "";
}

std::ptrdiff_t line_in(std::string_view text, std::size_t at) {
  return std::ranges::count(text.substr(0, at), '\n') + 1;
}

// Faults that a database would not report, but take for a name or a comment.
void refuse_hidden_faults(std::string_view text, std::size_t at, const Token& token, const Dialect& dialect) {
  const bool line_comment = token.sort == Token::Sort::Space && token.text.size() > 1 && token.text[0] != '/';
  // Only PostgreSQL ends a comment at a CR.
  if (line_comment && dialect.name != "postgresql" &&
      trim(text.substr(at, text.find('\n', at) - at)).find('\r') != std::string_view::npos) {
    fail("line {}: a CR stands alone in a comment, which would hide what follows; save it with one kind of line end",
         line_in(text, at));
  }
  if (token.sort != Token::Sort::Word) return;
  const Lookalike* found = find_lookalike(token.text);
  if (found == nullptr || !trim(found->meant).empty()) return;
  // These two read such spaces as the ASCII one.
  if (is_one_of(dialect.name, {"oracle", "sqlserver"})) return;
  // Joined to the next word, one of these would be the table's alias, and the statement would take every row.
  const std::string before = to_upper(token.text.substr(0, token.text.find(found->bytes)));
  if (is_one_of(before, {"WHERE", "LIMIT", "HAVING", "GROUP", "ORDER"}))
    fail("line {}: after {} there is {}", line_in(text, at), before, found->advice());
}

// Empty at the end. Comments are passed over.
std::string_view take_token(std::string_view text, std::size_t& at, const Syntax& syntax) {
  while (at < text.size()) {
    const Token token = token_at(text, at, syntax);
    at += token.text.size();
    if (token.sort != Token::Sort::Space) return token.text;
  }
  return {};
}

// Other tools end a statement by a line of just GO or /.
bool is_separator_line(std::string_view text, std::size_t at, std::string_view token) {
  if (token != "/" && (token.size() != 2 || to_upper(token) != "GO")) return false;
  const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
  const std::size_t after = text.find_first_not_of(" \t\r", at + token.size());
  return (before == std::string_view::npos || text[before] == '\n') &&
         (after == std::string_view::npos || text[after] == '\n');
}

// Such a line may also be a name or a division, but not behind a whole statement and before the next.
bool is_between_statements(std::string_view previous, std::string_view text, std::size_t at, const Syntax& syntax) {
  if (is_one_of(to_upper(previous), {"FROM", "JOIN", "INTO", "UPDATE", "TABLE", "EXISTS", "BY", "AS", ",", "."}))
    return false;
  const std::string next = to_upper(take_token(text, at, syntax));
  if (is_one_of(next, {"INSERT", "REPLACE", "TRUNCATE"})) return take_token(text, at, syntax) != "(";
  return is_one_of(
      next, {"",       "SELECT", "WITH", "UPDATE", "DELETE", "MERGE",   "CREATE",  "ALTER", "DROP",   "GRANT",
             "REVOKE", "SET",    "USE",  "CALL",   "EXEC",   "EXECUTE", "DECLARE", "BEGIN", "COMMIT", "ANALYZE"});
}

// Follows the brackets and blocks inside which a semicolon does not end a statement.
class Nesting {
 public:
  explicit Nesting(const Dialect& dialect) : dialect_(dialect) {}

  bool has_block() const { return has_block_; }
  bool ends_at_semicolon() {
    after_end_ = false;
    return brackets_ <= 0 && blocks_ <= 0 && !declaring_;
  }
  void see_symbol(char symbol) { brackets_ += symbol == '(' ? 1 : symbol == ')' ? -1 : 0; }

  void see_word(const std::string& word, const Statement& statement) {
    const std::string_view first = word_at(statement, 0);
    if (!compound_) {
      const bool routine =
          is_one_of(first, {"CREATE", "REPLACE", "ALTER"}) && statement.words.size() < kLeadingWords &&
          brackets_ == 0 && is_one_of(word, {"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"}) &&
          std::ranges::count(statement.words, "TABLE") + std::ranges::count(statement.words, "VIEW") == 0;
      const bool anonymous = dialect_.blocks && is_one_of(first, {"BEGIN", "DECLARE"});
      const bool atomic = first == "BEGIN" && is_one_of(word, {"NOT", "ATOMIC"});
      compound_ = routine || anonymous || atomic;
      declaring_ = dialect_.blocks && compound_;
      blocks_ = atomic ? 1 : 0;
      if (!compound_) return;
    }
    if (std::exchange(after_end_, false)) {
      // These close something that was not counted as it opened.
      if (is_one_of(word, {"IF", "LOOP", "WHILE", "REPEAT", "FOR"})) ++blocks_;
      if (word == "CASE") return;
    }
    if (word == "BEGIN") {
      has_block_ = true;
      declaring_ = false;
    }
    if (word == "BEGIN" || word == "CASE") ++blocks_;
    after_end_ = word == "END";
    if (after_end_) --blocks_;
  }

 private:
  const Dialect& dialect_;
  int brackets_ = 0;
  int blocks_ = 0;
  bool compound_ = false;
  bool declaring_ = false;
  bool has_block_ = false;
  bool after_end_ = false;
};

}  // namespace

std::string lookalike_hint(const Statement& statement, const Syntax& syntax) {
  // The connection may be in no state to be asked.
  const Syntax plain{syntax.dialect, [&] { return syntax.dialect.mysql_text; }};
  try {
    for (std::size_t at = 0; at < statement.text.size();) {
      const Token token = token_at(statement.text, at, plain);
      at += token.text.size();
      const Lookalike* found = token.sort == Token::Sort::Word ? find_lookalike(token.text) : nullptr;
      if (found != nullptr) return "; outside quotes there is " + found->advice();
    }
  } catch (const Error&) {
    return "";
  }
  return "";
}

bool Statement::begins_transaction() const {
  const std::string_view second = word_at(*this, 1);
  if (word_at(*this, 0) == "START") return second == "TRANSACTION";
  return (word_at(*this, 0) == "BT" && second.empty()) ||
         (word_at(*this, 0) == "BEGIN" && is_one_of(second, {"", "TRANSACTION", "TRAN", "WORK", "DEFERRED", "IMMEDIATE",
                                                             "EXCLUSIVE", "ISOLATION", "READ"}));
}

bool Statement::commits() const { return is_one_of(word_at(*this, 0), {"COMMIT", "END", "ET"}); }

bool Statement::controls_transaction() const {
  const std::string_view first = word_at(*this, 0);
  const auto says = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
  return begins_transaction() || commits() || first == "ABORT" || first == "XA" ||
         (first == "ROLLBACK" && !says("TO")) || (first == "PREPARE" && word_at(*this, 1) == "TRANSACTION") ||
         (first == "SET" && says("AUTOCOMMIT"));
}

std::string Statement::summary() const {
  const std::string quoted = shown(one_line(text.substr(0, 400)));
  return quoted.substr(1, quoted.size() - 2);
}

Script::Script(std::string_view text, Syntax syntax) : text_(without_bom(text)), syntax_(std::move(syntax)) {
  if (text_.find('\0') != std::string_view::npos || !is_valid_utf8(text_)) fail("the SQL is not text in UTF-8");
  if (text_.ends_with('\x1A')) text_.remove_suffix(1);
  // Most databases would take the whole text for the first line's comment.
  if (text_.find('\n') == std::string_view::npos && trim(text_).find('\r') != std::string_view::npos) {
    fail("the SQL ends its lines with CR alone; save it with LF or CRLF");
  }
}

std::optional<Statement> Script::next() {
  Statement statement;
  statement.words.reserve(kLeadingWords);
  Nesting nesting(syntax_.dialect);
  std::size_t begin = std::string_view::npos;
  std::size_t end = 0;
  std::string_view previous;
  while (position_ < text_.size()) {
    const Token token = token_at(text_, position_, syntax_);
    const std::size_t at = std::exchange(position_, position_ + token.text.size());
    refuse_hidden_faults(text_, at, token, syntax_.dialect);
    if (token.sort == Token::Sort::Space) continue;
    if (is_separator_line(text_, at, token.text)) {
      if (begin == std::string_view::npos) continue;
      if (is_between_statements(previous, text_, position_, syntax_)) break;
    }
    previous = token.text;
    if (token.text == ";" && nesting.ends_at_semicolon()) {
      if (begin == std::string_view::npos) continue;
      if (syntax_.dialect.blocks && nesting.has_block()) end = position_;
      break;
    }
    begin = std::min(begin, at);
    end = position_;
    if (token.sort == Token::Sort::Symbol) nesting.see_symbol(token.text[0]);
    if (token.sort != Token::Sort::Word) continue;
    const std::string word = to_upper(token.text);
    if (statement.words.size() < kLeadingWords) statement.words.push_back(word);
    if (at == 0 || text_[at - 1] != '.') nesting.see_word(word, statement);
  }
  if (begin == std::string_view::npos) return std::nullopt;
  line_ += static_cast<int>(std::ranges::count(text_.substr(counted_, begin - counted_), '\n'));
  counted_ = begin;
  statement.line = line_;
  statement.text = text_.substr(begin, end - begin);
  return statement;
}

bool can_be_nested(Connection& connection, const std::string& sql, bool in_order) {
  const Syntax syntax = syntax_of(connection);
  bool first = true;
  for (std::size_t at = 0; at < sql.size();) {
    const Token token = token_at(sql, at, syntax);
    at += token.text.size();
    if (token.sort != Token::Sort::Word) continue;
    const std::string word = to_upper(token.text);
    if (std::exchange(first, false) && word != "SELECT" && word != "WITH") return false;
    if (word == "INTO" || word == "UPDATE" || word == "DELETE" || (in_order && word == "ORDER")) return false;
  }
  return !first;
}

}  // namespace etl::data
