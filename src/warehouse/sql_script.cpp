#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "rows/values.hpp"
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
  Nesting nesting(syntax_.dialect);
  std::size_t begin = std::string_view::npos;
  std::size_t end = 0;
  while (position_ < text_.size()) {
    const Token token = token_at(text_, position_, syntax_);
    const std::size_t at = std::exchange(position_, position_ + token.text.size());
    if (token.sort == Token::Sort::Space) continue;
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

}  // namespace etl::data
