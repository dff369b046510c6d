#include <algorithm>

#include "base/text.hpp"
#include "expression/expression.hpp"
#include "expression/syntax.hpp"
#include "expression/tokens.hpp"

namespace etl::flow {
namespace {

using Form = Syntax::Form;
using Sort = Token::Sort;

class Parser {
 public:
  explicit Parser(Tokens& tokens) : tokens_(tokens) {}

  Syntax any() {
    return nested([&] { return series("or", &Parser::conjunction); });
  }

 private:
  template <typename Read>
  Syntax nested(Read read) {
    check_depth(++nesting_);
    Syntax syntax = read();
    --nesting_;
    return syntax;
  }

  void check_depth(int depth) const {
    if (depth <= kMaxExpressionDepth) return;
    tokens_.reject(tokens_.position(), fmt::format("it is nested deeper than the limit of {}", kMaxExpressionDepth));
  }

  Syntax call_of(std::string name, std::vector<Syntax> arguments) const {
    Syntax syntax{Form::Call, std::move(name), std::move(arguments)};
    for (const Syntax& argument : syntax.arguments) syntax.depth = std::max(syntax.depth, argument.depth + 1);
    check_depth(syntax.depth);
    return syntax;
  }

  template <typename... Arguments>
  Syntax call(std::string name, Arguments... arguments) const {
    std::vector<Syntax> list;
    (list.push_back(std::move(arguments)), ...);
    return call_of(std::move(name), std::move(list));
  }

  // One call however many there are, so that a long list is not deep.
  Syntax series(const char* sign, Syntax (Parser::*item)()) {
    std::vector<Syntax> items;
    do items.push_back((this->*item)());
    while (tokens_.accept(sign));
    return items.size() == 1 ? std::move(items[0]) : call_of(sign, std::move(items));
  }

  const char* accept_any(std::initializer_list<const char*> signs) {
    const auto* found = std::ranges::find_if(signs, [&](const char* sign) { return tokens_.accept(sign); });
    return found == signs.end() ? nullptr : *found;
  }

  Syntax from_left(std::initializer_list<const char*> signs, Syntax (Parser::*item)()) {
    Syntax left = (this->*item)();
    while (const char* sign = accept_any(signs)) left = call(sign, std::move(left), (this->*item)());
    return left;
  }

  Syntax conjunction() { return series("and", &Parser::negation); }
  Syntax negation() {
    return tokens_.accept("not") ? call("not", nested([&] { return negation(); })) : comparison();
  }
  Syntax joined() { return series("||", &Parser::sum); }
  Syntax sum() { return from_left({"+", "-"}, &Parser::product); }
  Syntax product() { return from_left({"*", "/", "%"}, &Parser::signed_term); }

  Syntax comparison() {
    Syntax left = joined();
    if (const char* sign = accept_any({"=", "<>", "!=", "<=", ">=", "<", ">"})) {
      return call(sign[0] == '!' ? "<>" : sign, std::move(left), joined());
    }
    const bool is = tokens_.accept("is");
    const bool negated = tokens_.accept("not");
    if (is) {
      tokens_.expect("null");
      left = call("is null", std::move(left));
    } else if (tokens_.accept("in")) {
      tokens_.expect("(");
      std::vector<Syntax> items = list_in_brackets();
      items.insert(items.begin(), std::move(left));
      left = call_of("in", std::move(items));
    } else if (tokens_.accept("between")) {
      Syntax low = joined();
      tokens_.expect("and");
      left = call("between", std::move(left), std::move(low), joined());
    } else if (tokens_.accept("like")) {
      left = call("like", std::move(left), joined());
    } else if (negated) {
      tokens_.reject(tokens_.peek().begin, "\"in\", \"like\" or \"between\" is missing");
    }
    return negated ? call("not", std::move(left)) : std::move(left);
  }

  Syntax signed_term() {
    if (!tokens_.accept("-")) return term();
    if (tokens_.peek().sort == Sort::Number) return {Form::Number, "-" + tokens_.take().text};
    return call("negate", nested([&] { return signed_term(); }));
  }

  std::vector<Syntax> list_in_brackets() {
    std::vector<Syntax> items;
    if (tokens_.accept(")")) return items;
    do items.push_back(any());
    while (tokens_.accept(","));
    tokens_.expect(")");
    return items;
  }

  // Condition, value, condition, value... and last the value for no match. The simple form starts with its subject.
  Syntax choice() {
    std::vector<Syntax> parts;
    const bool simple = !tokens_.accept("when");
    if (simple) {
      parts.push_back(any());
      tokens_.expect("when");
    }
    do {
      parts.push_back(any());
      tokens_.expect("then");
      parts.push_back(any());
    } while (tokens_.accept("when"));
    parts.push_back(tokens_.accept("else") ? any() : Syntax{});
    tokens_.expect("end");
    return call_of(simple ? "case of" : "case", std::move(parts));
  }

  Syntax cast() {
    Syntax syntax = call("cast", any());
    syntax.form = Form::Cast;
    tokens_.expect("as");
    const std::size_t begin = tokens_.position();
    while (tokens_.peek().sort == Sort::Word) tokens_.take();
    if (tokens_.accept("(")) list_in_brackets();
    syntax.type = parse_type(tokens_.text().substr(begin, tokens_.position() - begin));
    tokens_.expect(")");
    return syntax;
  }

  Syntax word(Token token) {
    std::string name = to_lower(token.text);
    if (name == "null") return {};
    if (name == "true" || name == "false") return {Form::Boolean, name};
    if (name == "case") return choice();
    if ((name == "date" || name == "time" || name == "timestamp") && tokens_.peek().sort == Sort::Text) {
      return {Form::Cast, "cast", {{Form::Text, tokens_.take().text}}, parse_type(name)};
    }
    if (!tokens_.accept("(")) return {Form::Name, std::move(token.text)};
    if (name == "cast") return cast();
    if (name == "count") tokens_.accept("*");
    return call_of(std::move(name), list_in_brackets());
  }

  Syntax term() {
    if (tokens_.accept("(")) {
      Syntax inner = any();
      tokens_.expect(")");
      return inner;
    }
    Token token = tokens_.take();
    switch (token.sort) {
      case Sort::Word:
        return word(std::move(token));
      case Sort::QuotedName:
        return {Form::Name, std::move(token.text)};
      case Sort::Position:
        return {Form::Position, std::move(token.text)};
      case Sort::Number:
        return {Form::Number, std::move(token.text)};
      case Sort::Text:
        return {Form::Text, std::move(token.text)};
      case Sort::Parameter:
        return {Form::Parameter, std::move(token.text)};
      default:
        tokens_.reject(token.begin, "a value is missing");
    }
  }

  Tokens& tokens_;
  int nesting_ = 0;
};

// Takes "name =" off the front, if it is there.
std::string take_target(std::string_view& text) {
  Tokens tokens(text);
  const Token name = tokens.take();
  if ((name.sort != Sort::Word && name.sort != Sort::QuotedName) || !tokens.accept("=")) return {};
  text = trim(text.substr(tokens.position()));
  return name.text;
}

std::string enclose(std::string_view text, char quote) {
  std::string enclosed{quote};
  for (const char c : text) enclosed.append(c == quote ? 2 : 1, c);
  return enclosed + quote;
}

}  // namespace

Syntax parse_syntax(Tokens& tokens) { return Parser(tokens).any(); }

Expression::Expression(std::shared_ptr<const Syntax> syntax, std::string text)
    : syntax_(std::move(syntax)), text_(std::move(text)) {}

Expression::Expression(std::string_view text) : text_(trim(text)) {
  Tokens tokens(text_);
  syntax_ = std::make_shared<const Syntax>(parse_syntax(tokens));
  if (const Token rest = tokens.peek(); rest.sort != Sort::End) {
    tokens.reject(rest.begin, rest.sort == Sort::Word
                                  ? "an operator is missing, or a name with spaces lacks its quotes,"
                                  : "an operator is missing");
  }
}

Assignment::Assignment(std::string_view text) : name(take_target(text)), value(text) {}

std::string quote_name(std::string_view name) { return enclose(name, '"'); }
std::string quote_text(std::string_view text) { return enclose(text, '\''); }
std::string field_at(std::size_t position) { return fmt::format("#{}", position + 1); }

}  // namespace etl::flow
