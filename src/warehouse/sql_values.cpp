#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "rows/values.hpp"
#include "warehouse/connection.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::data {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// 0755 is a code, and would lose its zero as a number.
bool is_plain_number(std::string_view text) {
  const auto parts = split(text.substr(text.starts_with('-') ? 1 : 0), '.');
  return parts.size() <= 2 && std::ranges::all_of(parts, all_digits) && (parts[0] == "0" || parts[0][0] != '0');
}

class Renderer {
 public:
  Renderer(const Syntax& syntax, const Parameters& parameters, const std::vector<SqlArgument>& arguments)
      : syntax_(syntax), parameters_(parameters), arguments_(arguments) {}

  std::string render(std::string_view sql) {
    if (arguments_.empty() && sql.find("${") == kNowhere) return std::string(sql);
    std::string out = code(sql);
    if (used_ != arguments_.size()) fail("the SQL has {} ? for {} values", used_, arguments_.size());
    return out;
  }

 private:
  std::string code(std::string_view sql) {
    std::string out;
    for (std::size_t at = 0; at < sql.size();) {
      const Token token = token_at(sql, at, syntax_);
      const std::string_view before = sql.substr(0, at);
      at += token.text.size();
      if (token.sort == Token::Sort::Placeholder) {
        out += placeholder(token.text.substr(2, token.text.size() - 3), before, sql.substr(at));
      } else if (token.text == "?" && !arguments_.empty() && !in_body_) {
        out += argument();
      } else if (token.fence > 0 && token.text.find("${") != kNowhere) {
        const std::string_view open = token.text.substr(0, token.fence);
        out.append(open).append(enclosed(token, before)).append(token.text.substr(token.text.size() - token.fence));
      } else {
        out += token.text;
      }
    }
    return out;
  }

  std::string value_of(std::string_view expression) const {
    std::string value = parameters_.evaluate(expression);
    if (in_body_ && value.find('$') != kNowhere)
      fail("${{{}}} holds a $, which could end its dollar quote", expression);
    return value;
  }

  // The spaces keep the value from joining what stands beside it.
  std::string standalone(std::string_view value, bool number) const {
    if (number) return value[0] == '-' ? fmt::format("({})", value) : std::string(value);
    return fmt::format(" {}'{}' ", syntax_.dialect.text_prefix, escape_text(value, '\'', syntax_));
  }

  std::string placeholder(std::string_view expression, std::string_view before, std::string_view after) const {
    std::string value = value_of(expression);
    const bool joined =
        (!before.empty() && (is_word_byte(before.back()) || before.back() == '.' || before.back() == '}')) ||
        (!after.empty() && (is_word_byte(after[0]) || after[0] == '.' || after.starts_with("${")));
    if (!joined) return standalone(value, is_plain_number(value));
    if (value.empty() || !std::ranges::all_of(value, is_word_byte) || !is_valid_utf8(value)) {
      fail("${{{}}} is part of a name, so it may hold only letters, digits and _, not {}", expression, shown(value));
    }
    return value;
  }

  std::string argument() {
    if (used_++ >= arguments_.size()) return "?";
    const SqlArgument& given = arguments_[used_ - 1];
    if (!given.text) return " NULL ";
    if (given.number && !is_plain_number(*given.text)) fail("{} is not a number", shown(*given.text));
    return " " + standalone(*given.text, given.number) + " ";
  }

  std::string enclosed(const Token& token, std::string_view before) {
    if (token.sort == Token::Sort::Body) {
      const bool outer = std::exchange(in_body_, true);
      std::string body = code(token.inside());
      in_body_ = outer;
      return body;
    }
    const Syntax always{syntax_.dialect, [] { return true; }};
    const Syntax& syntax = token.escapes ? always : syntax_;
    std::string out;
    std::string_view rest = token.inside();
    while (const auto found = find_placeholder(rest)) {
      out += rest.substr(0, found->begin);
      const std::size_t backslashes = out.size() - (out.find_last_not_of('\\') + 1);
      if (found->begin > 0 && rest[found->begin - 1] == '$') {
        out += fmt::format("{{{}}}", found->expression);
      } else if (token.sort == Token::Sort::Text && backslashes % 2 == 1 && syntax.backslash_escapes()) {
        fail("a backslash stands before ${{{}}} and would escape its value; write it twice", found->expression);
      } else {
        out += part(token, before, found->expression, syntax);
      }
      rest.remove_prefix(found->end);
    }
    return out.append(rest);
  }

  std::string part(const Token& token, std::string_view before, std::string_view expression, const Syntax& syntax) {
    std::string value = value_of(expression);
    // Besides names, these are the literals with rules of their own: U&'..', q'[..]', and "..", which may be a name.
    const bool special = token.text[0] != '\'' || before.ends_with('&') || before.ends_with('q') ||
                         before.ends_with('Q') || continues_literal(before);
    if (special && value.find_first_of("\"'`[]\\") != kNowhere) {
      fail("${{{}}} cannot hold quotes, brackets or backslashes where it stands: {}", expression, shown(value));
    }
    return escape_text(value, '\'', syntax);
  }

  // 'a' and 'b' on the next line are one literal, under the rules of the first.
  static bool continues_literal(std::string_view before) { return trim(before).ends_with('\''); }

  const Syntax& syntax_;
  const Parameters& parameters_;
  const std::vector<SqlArgument>& arguments_;
  std::size_t used_ = 0;
  bool in_body_ = false;
};

}  // namespace

Syntax syntax_of(Connection& connection) {
  return {connection.dialect(), [&connection] { return connection.backslash_escapes(); }};
}

std::string escape_text(std::string_view text, char quote, const Syntax& syntax) {
  if (text.find('\0') != kNowhere || !is_valid_utf8(text)) fail("{} is not text in UTF-8", shown(text));
  const bool has_backslash = text.find('\\') != kNowhere;
  if (has_backslash && syntax.dialect.name == "standard") {
    fail("{} holds a backslash, which this database may read as an escape; set the connection's \"dialect\"",
         shown(text));
  }
  const bool doubles_backslash = has_backslash && syntax.backslash_escapes();
  std::string escaped;
  for (const char c : text) escaped.append(c == quote || (c == '\\' && doubles_backslash) ? 2 : 1, c);
  return escaped;
}

std::string render_sql(std::string_view sql, const Syntax& syntax, const Parameters& parameters,
                       const std::vector<SqlArgument>& arguments) {
  return Renderer(syntax, parameters, arguments).render(sql);
}

std::string render_single(std::string_view sql, Connection& connection, const Parameters& parameters,
                          const std::vector<SqlArgument>& arguments) {
  Script script(sql, syntax_of(connection));
  const auto statement = script.next();
  if (!statement || script.next()) fail("expected one SQL statement in {}", shown(sql));
  if (statement->controls_transaction()) fail("{} is not allowed: the step is one transaction", statement->summary());
  return render_sql(statement->text, syntax_of(connection), parameters, arguments);
}

}  // namespace etl::data
