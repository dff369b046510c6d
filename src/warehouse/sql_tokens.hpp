#pragma once

#include "warehouse/sql_text.hpp"

namespace etl::data {

struct Token {
  enum class Sort : std::uint8_t { Space, Word, Symbol, Placeholder, Text, Name, Body };

  Sort sort = Sort::Symbol;  // comments count as space; a body stands between dollar quotes
  std::string_view text;
  std::size_t fence = 0;  // the length of the quote at each end
  bool escapes = false;   // E'...', where a backslash escapes whatever the session says

  std::string_view inside() const { return text.substr(fence, text.size() - 2 * fence); }
};

bool is_word_byte(char c);
// The token that starts at `at`. Throws if a quote or comment is left open.
Token token_at(std::string_view sql, std::size_t at, const Syntax& syntax);

}  // namespace etl::data
