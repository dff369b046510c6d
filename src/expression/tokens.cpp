#include "expression/tokens.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

bool is_word_byte(char c) { return (c & 0x80) != 0 || c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::size_t run_end(std::string_view text, std::size_t at, bool (*belongs)(char)) {
  while (at < text.size() && belongs(text[at])) ++at;
  return at;
}

}  // namespace

Token Tokens::quoted(Token::Sort sort, std::size_t begin) const {
  const char quote = text_[begin];
  Token token{sort, {}, begin};
  for (std::size_t at = begin + 1; at < text_.size(); ++at) {
    const bool on_quote = text_[at] == quote;
    at += on_quote ? 1 : 0;
    if (on_quote && !text_.substr(at).starts_with(quote)) {
      token.end = at;
      return token;
    }
    token.text += text_[at];
  }
  reject(begin, "the quote is never closed");
}

std::size_t Tokens::number_end(std::size_t begin) const {
  std::size_t at = run_end(text_, begin, data::is_digit);
  if (text_.substr(at).starts_with('.')) at = run_end(text_, at + 1, data::is_digit);
  if (at + 1 < text_.size() && (text_[at] == 'e' || text_[at] == 'E')) {
    const std::size_t digits = at + (text_[at + 1] == '-' || text_[at + 1] == '+' ? 2 : 1);
    if (const std::size_t end = run_end(text_, digits, data::is_digit); end > digits) at = end;
  }
  if (at < text_.size() && is_word_byte(text_[at]))
    reject(begin, "a name that starts with a digit needs double quotes");
  return at;
}

Token Tokens::peek() const {
  using Sort = Token::Sort;
  const std::size_t begin = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
  const std::string_view rest = text_.substr(begin);
  const auto cut = [&](Sort sort, std::size_t end, std::size_t skip = 0, std::size_t drop = 0) {
    return Token{sort, std::string(text_.substr(begin + skip, end - begin - skip - drop)), begin, end};
  };
  if (rest.empty()) return cut(Sort::End, begin);
  const bool digit_follows = rest.size() > 1 && data::is_digit(rest[1]);
  if (rest[0] == '\'') return quoted(Sort::Text, begin);
  if (rest[0] == '"') return quoted(Sort::QuotedName, begin);
  if (rest[0] == '#' && digit_follows) return cut(Sort::Position, run_end(text_, begin + 1, data::is_digit), 1);
  if (data::is_digit(rest[0]) || (rest[0] == '.' && digit_follows)) return cut(Sort::Number, number_end(begin));
  if (is_word_byte(rest[0])) return cut(Sort::Word, run_end(text_, begin, is_word_byte));
  if (rest.starts_with("${")) {
    if (rest.find('}') == std::string_view::npos) reject(begin, "the ${ is never closed");
    return cut(Sort::Parameter, begin + rest.find('}') + 1, 2, 1);
  }
  for (const std::string_view sign : {"<=", ">=", "<>", "!=", "||"}) {
    if (rest.starts_with(sign)) return cut(Sort::Sign, begin + 2);
  }
  return cut(Sort::Sign, begin + 1);
}

Token Tokens::take() {
  Token token = peek();
  position_ = token.end;
  return token;
}

bool Tokens::accept(std::string_view text) {
  const Token token = peek();
  if ((token.sort != Token::Sort::Word && token.sort != Token::Sort::Sign) || to_lower(token.text) != text)
    return false;
  position_ = token.end;
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) reject(peek().begin, fmt::format("\"{}\" is missing", text));
}

void Tokens::reject(std::size_t place, std::string_view problem) const {
  fail("in {}: {} at {}", data::shown(text_), problem,
       place >= text_.size() ? "the end" : data::shown(text_.substr(place)));
}

}  // namespace etl::flow
