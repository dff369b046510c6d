#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"

namespace etl::lineage {

// A statement as PostgreSQL's parser needs it: other databases' quotes and words are put its way.
class SqlSource {
 public:
  struct Piece {
    std::string text;
    std::string word;  // in capitals, if it is a bare word
    bool spaced = false;
    int depth = 0;  // a bracket counts as outside itself
    std::size_t begin = 0;
  };

  // Throws if a quote is left open.
  SqlSource(std::string_view sql, std::string_view dialect);

  // The list of statements. Throws with the parser's message.
  Json parse() const;
  // The expression or condition that a node of the tree stands for, as it was written.
  std::string text_of(const Json& node) const;
  std::string summary() const;

  // Whether its first words show that it moves no data.
  bool is_harmless() const;
  // The table that its first words say it writes, for a statement that cannot be parsed.
  std::string apparent_target() const;
  std::vector<std::string> names() const;
  bool replaces_rows() const { return replaces_rows_; }

 private:
  std::string name_at(std::size_t at) const;

  std::vector<Piece> pieces_;
  std::string text_;
  bool replaces_rows_ = false;
};

// Rewrites the forms of SQLite, MariaDB, Teradata and Oracle. Returns whether it was an INSERT that replaces rows.
bool rewrite_dialects(std::vector<SqlSource::Piece>& pieces);
// `words` has a space before and after each.
bool is_one_of(const SqlSource::Piece& piece, std::string_view words);

}  // namespace etl::lineage
