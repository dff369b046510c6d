#include "warehouse/sql_tokens.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "rows/values.hpp"

namespace etl::data {
namespace {

using Sort = Token::Sort;
constexpr auto kNone = std::string_view::npos;

[[noreturn]] void left_open(std::string_view sql, std::size_t at, std::string_view what) {
  fail("line {}: {} is never closed: {}", std::ranges::count(sql.substr(0, at), '\n') + 1, what, shown(sql.substr(at)));
}

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::size_t comment_length(std::string_view sql, std::size_t at, const Dialect& dialect) {
  const std::string_view rest = sql.substr(at);
  const bool dashes = rest.starts_with("--") && (!dialect.mysql_text || rest.size() == 2 || is_space(rest[2]));
  if (dashes || (dialect.mysql_text && rest[0] == '#')) {
    return std::min(rest.find_first_of(dialect.dollar_quotes ? "\r\n" : "\n"), rest.size());
  }
  if (!rest.starts_with("/*")) return 0;
  for (std::size_t i = 2, depth = 1; i < rest.size(); ++i) {
    if (rest.substr(i).starts_with("*/")) {
      if (--depth == 0) return i + 2;
      ++i;
    } else if (dialect.nested_comments && rest.substr(i).starts_with("/*")) {
      ++depth;
      ++i;
    }
  }
  left_open(sql, at, "a comment");
}

Token quoted(std::string_view sql, std::size_t at, Sort sort, const Syntax& syntax) {
  const char close = sql[at] == '[' ? ']' : sql[at];
  const bool escapes = syntax.dialect.dollar_quotes && close == '\'' && at > 0 && (sql[at - 1] | 0x20) == 'e' &&
                       (at == 1 || !is_word_byte(sql[at - 2]));
  for (std::size_t i = at + 1; i < sql.size(); ++i) {
    if (sql[i] == close && (i + 1 == sql.size() || sql[i + 1] != close)) {
      return {sort, sql.substr(at, i + 1 - at), 1, escapes};
    }
    if (sql[i] == close || (sql[i] == '\\' && sort == Sort::Text && (escapes || syntax.backslash_escapes()))) ++i;
  }
  left_open(sql, at, "a quote");
}

std::optional<Token> dollar_quoted(std::string_view sql, std::size_t at) {
  std::size_t end = at + 1;
  while (end < sql.size() && is_word_byte(sql[end])) ++end;
  if (end == sql.size() || sql[end] != '$' || is_digit(sql[at + 1])) return std::nullopt;
  const std::string_view tag = sql.substr(at, end + 1 - at);
  const std::size_t close = sql.find(tag, end + 1);
  if (close == kNone) left_open(sql, at, "a dollar quote");
  return Token{Sort::Body, sql.substr(at, close + tag.size() - at), tag.size()};
}

Token word_starting(std::string_view rest) {
  std::size_t end = 1;
  while (end < rest.size() && (is_word_byte(rest[end]) || (rest[end] == '$' && !rest.substr(end).starts_with("${")))) {
    ++end;
  }
  return {Sort::Word, rest.substr(0, end)};
}

}  // namespace

bool is_word_byte(char c) {
  return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80) != 0;
}

Token token_at(std::string_view sql, std::size_t at, const Syntax& syntax) {
  const Dialect& dialect = syntax.dialect;
  const std::string_view rest = sql.substr(at);
  const char first = rest[0];
  if (is_space(first)) return {Sort::Space, rest.substr(0, 1)};
  if (is_word_byte(first)) return word_starting(rest);
  if (const std::size_t length = comment_length(sql, at, dialect); length > 0) {
    // MariaDB runs what stands in /*! ... */.
    const bool runs = dialect.mysql_text && (rest.starts_with("/*!") || rest.starts_with("/*M!"));
    return {runs ? Sort::Symbol : Sort::Space, rest.substr(0, length)};
  }
  if (first == '\'' || (first == '"' && dialect.mysql_text)) return quoted(sql, at, Sort::Text, syntax);
  if (first == '"' || (first == '`' && !dialect.dollar_quotes) || (first == '[' && dialect.bracket_names)) {
    return quoted(sql, at, Sort::Name, syntax);
  }
  if (rest.starts_with("${")) {
    const auto placeholder = find_placeholder(rest);
    if (!placeholder) left_open(sql, at, "a parameter");
    return {Sort::Placeholder, rest.substr(0, placeholder->end)};
  }
  if (first == '$' && dialect.dollar_quotes) {
    if (const auto body = dollar_quoted(sql, at)) return *body;
  }
  return {Sort::Symbol, rest.substr(0, 1)};
}

}  // namespace etl::data
