#pragma once

// Splits SQL into statements and puts values into them so that no value ever becomes syntax.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parameters.hpp"
#include "warehouse/dialect.hpp"

namespace etl::data {

class Connection;

struct Syntax {
  const Dialect& dialect;
  // Asked only where a backslash occurs, as the answer may take a trip to the server.
  std::function<bool()> backslash_escapes;
};

Syntax syntax_of(Connection& connection);
// The inside of a literal that is closed by `quote`.
std::string escape_text(std::string_view text, char quote, const Syntax& syntax);

struct Statement {
  std::string_view text;  // without the comments before it or the semicolon after
  int line = 1;
  std::vector<std::string> words;  // the first few, in capitals

  bool begins_transaction() const;
  bool commits() const;
  // Either of those, or any other way to end a transaction or leave it.
  bool controls_transaction() const;
  // Its start, on one line.
  std::string summary() const;
};

// Reads one statement at a time, since one may change how the next is read.
class Script {
 public:
  Script(std::string_view text, Syntax syntax);
  std::optional<Statement> next();
  // For a reader that takes some of the text itself. It may only go forward.
  std::size_t position() const { return position_; }
  void skip_to(std::size_t position) { position_ = position; }

 private:
  std::string_view text_;
  Syntax syntax_;
  std::size_t position_ = 0;
  std::size_t counted_ = 0;
  int line_ = 1;
};

// Whether the query gives the same rows when it stands inside another. If `in_order`, also in the same order.
bool can_be_nested(Connection& connection, const std::string& sql, bool in_order);

struct SqlArgument {
  std::optional<std::string> text;
  bool number = false;
};

// Replaces each ${...}, and each ? if there are arguments. What a value becomes depends on where it stands:
//   in a literal             part of that text
//   in a quoted name         part of that name
//   against a word or a dot  part of that name, if it has only letters, digits and _
//   elsewhere                a number if it is written as one, or else a literal
std::string render_sql(std::string_view sql, const Syntax& syntax, const Parameters& parameters,
                       const std::vector<SqlArgument>& arguments = {});

// The one statement that `sql` must hold, rendered.
std::string render_single(std::string_view sql, Connection& connection, const Parameters& parameters,
                          const std::vector<SqlArgument>& arguments = {});

}  // namespace etl::data
