#pragma once

// What the scripts of BTEQ, FastLoad, MultiLoad and FastExport have in common. No message quotes more than one word of
// a script, since any line may hold a password.

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::data {

inline constexpr std::size_t kLargestScript = std::size_t{16} << 20;

// The script asks for something that the original can do and we cannot.
class Unsupported : public Error {
 public:
  using Error::Error;
};

struct Logon {
  std::string system;
  std::string user;
  std::string password;

  std::string shown() const { return system + (system.empty() ? "" : "/") + user + ","; }
};

// Teradata's quotes and comments, and dollar quotes for the sites that have left it.
const Syntax& script_syntax();
// The statement for a log: without its comments, and cut off where it would give a password.
std::string for_log(const Statement& statement);
// What stands between the quotes of a literal or a name.
std::string unquoted(const Token& token);

// Reads a script one command at a time, and a command word by word.
class ScriptReader {
 public:
  explicit ScriptReader(std::string_view text);

  // Goes to the start of the next command; false at the end.
  bool next_command();
  int line() const { return line_; }
  bool at_dot() const { return rest().starts_with('.'); }
  // The command's first word, in capitals and without its dot.
  std::string keyword() const;
  // The command ends with its line, or at a semicolon before that.
  void within_line();
  // It ends at its semicolon. Returns all of it, and stays at its start.
  Statement within_statement();
  // Leaves the command. Throws if any of it is left.
  void finish();
  void skip_statement() { position_ = end_; }
  // After a statement: whether another follows on the line of its semicolon.
  bool more_on_line();

  bool done();
  Token peek();
  Token token();
  // A phrase is words and symbols in capitals, with a space between each.
  bool take(std::string_view phrase);
  bool take_any(std::initializer_list<std::string_view> phrases);
  void expect(std::string_view phrase);
  std::string word();
  // As in db."Some Table".
  std::string name();
  bool at_number();
  std::int64_t number();
  bool at_quote();
  std::string quoted();
  // Quoted, or up to a blank, comma or semicolon.
  std::string path();
  std::string rest_of_line();
  Logon logon();

  // The text from a position that `mark` gave.
  std::size_t mark() const { return position_; }
  std::string_view since(std::size_t mark) const { return text_.substr(mark, position_ - mark); }

  [[noreturn]] void malformed(std::string_view problem) const;
  [[noreturn]] void unsupported(std::string_view what) const;

 private:
  std::string_view rest() const { return text_.substr(position_); }
  std::size_t line_end();
  Token token_here() const;
  [[noreturn]] void expected(std::string_view what);
  void refuse_swallowed_command(const Statement& statement) const;
  std::string logon_part(std::string_view stops);

  std::string_view text_;
  Script statements_;
  std::size_t position_ = 0;
  std::size_t end_ = 0;
  std::size_t counted_ = 0;
  std::pair<std::size_t, std::size_t> known_line_{1, 0};  // a stretch with no line feed, up to its line's end
  int line_ = 1;
};

}  // namespace etl::data
