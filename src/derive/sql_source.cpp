#include "derive/sql_source.hpp"

#include <pg_query.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::lineage {
namespace {

using data::Token;

std::string requoted(std::string_view inside, char old_quote, char quote, bool backslashes) {
  std::string text(1, quote);
  for (std::size_t i = 0; i < inside.size(); ++i) {
    if (i + 1 < inside.size() && (inside[i] == old_quote || (backslashes && inside[i] == '\\'))) ++i;
    text.append(inside[i] == quote ? 2 : 1, inside[i]);
  }
  return text + quote;
}

std::string in_standard_form(const Token& token, const data::Dialect& dialect) {
  if (token.sort == Token::Sort::Placeholder) return fmt::format("'{}'", token.text);
  if (token.sort == Token::Sort::Name) return requoted(token.inside(), token.text.back(), '"', false);
  if (token.sort == Token::Sort::Text && dialect.mysql_text) return requoted(token.inside(), token.text[0], '\'', true);
  return token.text == "?" && !dialect.dollar_quotes ? "NULL" : std::string(token.text);
}

void find_extent(const Json& node, std::size_t& first, std::size_t& last) {
  if (node.is_object()) {
    if (const auto at = node.value("location", std::int64_t{-1}); at > 0) {
      first = std::min<std::size_t>(first, at);
      last = std::max<std::size_t>(last, at);
    }
  }
  if (!node.is_structured()) return;
  for (const Json& child : node) find_extent(child, first, last);
}

}  // namespace

bool is_one_of(const SqlSource::Piece& piece, std::string_view words) {
  return !piece.word.empty() && words.find(" " + piece.word + " ") != std::string_view::npos;
}

SqlSource::SqlSource(std::string_view sql, std::string_view dialect) {
  const data::Dialect& found = data::find_dialect(dialect.empty() ? "standard" : dialect);
  const data::Syntax syntax{found, [&] { return found.mysql_text; }};
  bool spaced = false;
  int depth = 0;
  for (std::size_t at = 0; at < sql.size();) {
    const Token token = data::token_at(sql, at, syntax);
    at += token.text.size();
    if (token.text == ")") --depth;
    if (token.sort != Token::Sort::Space)
      pieces_.push_back(
          {in_standard_form(token, found), token.sort == Token::Sort::Word ? to_upper(token.text) : "", spaced, depth});
    if (token.text == "(") ++depth;
    spaced = token.sort == Token::Sort::Space;
  }
  while (!pieces_.empty() && pieces_.back().text == ";") pieces_.pop_back();
  replaces_rows_ = rewrite_dialects(pieces_);
  for (Piece& piece : pieces_) {
    if (piece.spaced && !text_.empty()) text_ += ' ';
    piece.begin = text_.size();
    text_ += piece.text;
  }
}

Json SqlSource::parse() const {
  const PgQueryParseResult result = ::pg_query_parse(text_.c_str());
  const bool parsed = result.error == nullptr;
  const std::string answer = parsed ? result.parse_tree : result.error->message;
  ::pg_query_free_parse_result(result);
  if (!parsed) throw Error(shortened(answer, 200));
  Json tree = Json::parse(answer);
  return std::move(tree["stmts"]);
}

// The tree says only where things begin. The end is the first comma, bracket or keyword that closes the expression.
std::string SqlSource::text_of(const Json& node) const {
  constexpr std::string_view kClosing =
      " AS FROM WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH UNION INTERSECT EXCEPT WINDOW INTO ON JOIN LEFT RIGHT FULL "
      "INNER CROSS NATURAL RETURNING WHEN THEN WITH FOR DO ";
  std::size_t from = text_.size();
  std::size_t to = 0;
  find_extent(node, from, to);
  if (from > to) return "";
  const auto index = [&](std::size_t at) -> std::size_t {
    return std::ranges::upper_bound(pieces_, at, {}, &Piece::begin) - pieces_.begin() - 1;
  };
  std::size_t first = index(from);
  std::size_t end = index(to) + 1;
  int depth = pieces_[first].depth;
  int open_cases = 0;
  const auto pass = [&](const Piece& piece) {
    open_cases += piece.word == "CASE" || piece.text == "[" ? 1 : piece.word == "END" || piece.text == "]" ? -1 : 0;
  };
  for (std::size_t i = first; i < end; ++i) {
    depth = std::min(depth, pieces_[i].depth);
    pass(pieces_[i]);
  }
  while (first > 0 && pieces_[first].depth > depth) --first;
  for (; end < pieces_.size() && pieces_[end].depth >= depth; pass(pieces_[end++])) {
    const Piece& piece = pieces_[end];
    const bool continues = is_one_of(pieces_[end - 1], " WITHIN DISTINCT ") || pieces_[end - 1].text == ".";
    const bool closes = piece.text == "," || piece.text == ";" || (is_one_of(piece, kClosing) && !continues);
    if (closes && piece.depth == depth && open_cases <= 0) break;
  }
  const std::size_t stop = pieces_[end - 1].begin + pieces_[end - 1].text.size();
  return shortened(text_.substr(pieces_[first].begin, stop - pieces_[first].begin), 2000);
}

// Up to the first literal, which might be a password.
std::string SqlSource::summary() const { return shortened(text_.substr(0, text_.find('\'')), 60); }

bool SqlSource::is_harmless() const {
  if (pieces_.empty()) return true;
  if (pieces_[0].word != "CREATE") {
    return is_one_of(pieces_[0],
                     " DROP ALTER SET USE DATABASE PRAGMA ANALYZE VACUUM REINDEX OPTIMIZE COLLECT GRANT REVOKE COMMENT "
                     "LOCK UNLOCK SAVEPOINT RELEASE COMMIT ROLLBACK END BT ET SHOW HELP RESET CLUSTER ");
  }
  const auto kind = std::ranges::find_if(pieces_, [](const Piece& piece) {
    return is_one_of(piece, " TABLE VIEW INDEX SEQUENCE SCHEMA FUNCTION PROCEDURE MACRO TRIGGER TYPE USER ROLE ");
  });
  return kind != pieces_.end() && !is_one_of(*kind, " TABLE VIEW ");
}

std::string SqlSource::name_at(std::size_t at) const {
  std::string name;
  for (; at < pieces_.size() && (!pieces_[at].word.empty() || pieces_[at].text[0] == '"'); at += 2) {
    name += pieces_[at].text;
    if (at + 1 == pieces_.size() || pieces_[at + 1].text != ".") break;
    name += '.';
  }
  return name;
}

std::string SqlSource::apparent_target() const {
  for (std::size_t at = 0; at + 1 < pieces_.size(); ++at) {
    const bool creates = pieces_[0].word == "CREATE" && is_one_of(pieces_[at], " TABLE VIEW ");
    const bool deletes = pieces_[0].word == "DELETE" && pieces_[at].word == "FROM";
    if (pieces_[at].depth > 0 || !(creates || deletes || is_one_of(pieces_[at], " INTO UPDATE "))) continue;
    while (at + 2 < pieces_.size() && is_one_of(pieces_[at + 1], " IF NOT EXISTS TABLE ONLY ")) ++at;
    return name_at(at + 1);
  }
  return "";
}

std::vector<std::string> SqlSource::names() const {
  std::vector<std::string> all;
  for (std::size_t at = 1; at < pieces_.size(); ++at) {
    if (is_one_of(pieces_[at - 1], " FROM JOIN USING ") || pieces_[at - 1].text == ",") all.push_back(name_at(at));
  }
  return all;
}

}  // namespace etl::lineage
