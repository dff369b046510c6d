#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace etl::flow {

struct Token {
  enum class Sort : std::uint8_t { End, Word, QuotedName, Position, Number, Text, Parameter, Sign };

  Sort sort = Sort::End;
  std::string text;  // without quotes or braces
  std::size_t begin = 0;
  std::size_t end = 0;
};

// The words of an expression, each read only when it is asked for.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {}

  Token peek() const;
  Token take();
  // Takes the next token if it is this sign, or this word in any letter case.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  // Where the next token is looked for.
  std::size_t position() const { return position_; }
  std::string_view text() const { return text_; }
  [[noreturn]] void reject(std::size_t place, std::string_view problem) const;

 private:
  Token quoted(Token::Sort sort, std::size_t begin) const;
  std::size_t number_end(std::size_t begin) const;

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace etl::flow
