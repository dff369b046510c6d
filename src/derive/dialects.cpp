// Each rewriting keeps what a statement reads and writes, which is all that lineage needs; the result is never run.

#include <algorithm>

#include "base/text.hpp"
#include "derive/sql_source.hpp"

namespace etl::lineage {
namespace {

using Piece = SqlSource::Piece;
using Pieces = std::vector<Piece>;

class Rewriter {
 public:
  explicit Rewriter(Pieces& pieces) : pieces_(pieces) {}

  bool rewrite() {
    if (is(0, "LOCKING") || (is(0, "LOCK") && is(3, "ACCESS")))
      erase(0, find(0, " SEL SELECT INS INSERT UPD UPDATE DEL DELETE MERGE "));
    spell_out_words();
    const bool replaces = rewrite_insert();
    if (is(0, "CREATE")) rewrite_create();
    if (is(0, "UPDATE")) rewrite_update();
    if (is(0, "DELETE")) rewrite_delete();
    if (is(0, "MERGE")) unqualify_assignments();
    for (std::size_t at = 0; at < pieces_.size(); ++at) rewrite_clause(at);
    return replaces;
  }

 private:
  bool is(std::size_t at, std::string_view text) const {
    return at < pieces_.size() && (pieces_[at].word == text || pieces_[at].text == text);
  }
  bool among(std::size_t at, std::string_view words) const {
    return at < pieces_.size() && is_one_of(pieces_[at], words);
  }
  Pieces::iterator place(std::size_t at) {
    return pieces_.begin() + static_cast<std::ptrdiff_t>(std::min(at, pieces_.size()));
  }
  void erase(std::size_t from, std::size_t to) {
    pieces_.erase(place(from), place(to));
    if (from < pieces_.size()) pieces_[from].spaced = true;
  }

  // The first of these words outside brackets, or the end.
  std::size_t find(std::size_t from, std::string_view words) const {
    while (from < pieces_.size() && (pieces_[from].depth > 0 || !among(from, words))) ++from;
    return from;
  }

  std::size_t after_brackets(std::size_t open) const {
    std::size_t at = open + 1;
    while (at < pieces_.size() && pieces_[at].depth > pieces_[open].depth) ++at;
    return at + 1;
  }

  std::size_t after_name(std::size_t at) const {
    while (is(at + 1, ".")) at += 2;
    return at + 1;
  }

  void replace(std::size_t from, std::size_t to, std::string_view words) {
    const int depth = from < pieces_.size() ? pieces_[from].depth : 0;
    erase(from, to);
    for (const std::string_view word : split_words(words))
      pieces_.insert(place(from++), {std::string(word), to_upper(word), true, depth});
  }

  void spell_out_words() {
    if (is(0, "INS")) replace(0, 1, "INSERT");
    if (is(0, "UPD")) replace(0, 1, "UPDATE");
    if (is(0, "DEL")) replace(0, 1, "DELETE");
    if (is(0, "REPLACE") && is(1, "VIEW")) replace(0, 1, "CREATE");
    if (is(0, "RENAME") && is(1, "TABLE") && is(after_name(2), "TO")) {
      const std::size_t to = after_name(2);
      erase(to + 1, after_name(to + 1) - 1);
      replace(to, to, "RENAME");
      replace(0, 1, "ALTER");
    }
  }

  bool rewrite_insert() {
    const std::size_t at = is(0, "WITH") ? find(0, " INSERT ") : 0;
    if (!among(at, " INSERT REPLACE ") || among(at + 1, " ALL FIRST ")) return false;
    std::size_t end = at + 1;
    while (among(end, " OR REPLACE IGNORE ABORT FAIL ROLLBACK LOW_PRIORITY INTO ")) ++end;
    const bool replaces = is(at, "REPLACE") || (is(at + 1, "OR") && is(at + 2, "REPLACE"));
    replace(at, end, "INSERT INTO");
    return replaces;
  }

  // Of a list of columns only the names matter, and types are where databases differ most.
  std::size_t keep_column_names(std::size_t open) {
    Pieces kept;
    const std::size_t end = after_brackets(open) - 1;
    for (std::size_t at = open + 1; at < end; ++at) {
      const bool starts = at == open + 1 || (is(at - 1, ",") && pieces_[at].depth == 1);
      if (!starts || among(at, " PRIMARY UNIQUE CONSTRAINT FOREIGN CHECK KEY INDEX ")) continue;
      if (is(at, "LIKE")) return end + 1;
      if (!kept.empty()) kept.push_back({",", "", false, 1});
      kept.push_back({pieces_[at].word.empty() ? pieces_[at].text : '"' + pieces_[at].text + '"', "", true, 1});
      if (find(end, " AS SELECT ") == pieces_.size()) kept.push_back({"int", "INT", true, 1});
    }
    erase(open + 1, end);
    pieces_.insert(place(open + 1), kept.begin(), kept.end());
    return open + kept.size() + 2;
  }

  void rewrite_create() {
    const std::size_t kind = find(0, " TABLE VIEW INDEX TRIGGER FUNCTION PROCEDURE ");
    if (!among(kind, " TABLE VIEW ") || is(kind - 1, "MATERIALIZED")) return;
    const bool temporary = find(0, " TEMP TEMPORARY VOLATILE ") < kind && find(0, " GLOBAL ") > kind;
    const bool view = is(kind, "VIEW");
    replace(1, kind + (is(kind + 1, "IF") ? 4 : 1), std::string(temporary ? "TEMP " : "") + (view ? "VIEW" : "TABLE"));
    if (view) return;
    std::size_t at = after_name(temporary ? 3 : 2);
    if (is(at, "LIKE")) {
      replace(at, at + 1, "AS TABLE");
      return replace(pieces_.size(), pieces_.size(), "WITH NO DATA");
    }
    if (is(at, "PARTITION")) return;
    while (at < pieces_.size() && !is(at, "(") && !among(at, " AS SELECT ")) erase(at, at + 1);
    if (is(at, "(") && !among(at + 1, " SELECT SEL ")) at = keep_column_names(at);
    erase(at, is(at, "(") ? at : find(at, " AS SELECT "));
    if (at >= pieces_.size()) return;
    if (!is(at, "AS")) replace(at, at, "AS");
    if (!is(at + 1, "(") && !among(at + 1, " SELECT SEL WITH VALUES TABLE ")) replace(at + 1, at + 1, "TABLE");
    const std::size_t with = find(at + 2, " WITH ");
    if (among(with + 1, " DATA NO ")) erase(with + (is(with + 1, "NO") ? 3 : 2), pieces_.size());
  }

  void unqualify_assignments() {
    const std::size_t set = find(0, " SET ");
    const std::size_t end = find(set, " FROM WHERE ");
    for (std::size_t at = std::min(end, pieces_.size()); at-- > set;) {
      const bool starts = pieces_[at].depth == 0 && (is(at, "SET") || is(at, ","));
      if (starts && is(at + 2, ".") && is(at + 4, "=")) erase(at + 1, at + 3);
    }
  }

  // Teradata puts FROM before SET, and MariaDB joins before it. The target is then among the tables after FROM.
  void rewrite_update() {
    if (is(1, "OR")) erase(1, 3);
    std::size_t set = find(0, " SET ");
    if (set >= pieces_.size()) return;
    bool lists = find(0, " JOIN ") < set;
    for (std::size_t at = 1; at < set; ++at) lists = lists || (is(at, ",") && pieces_[at].depth == 0);
    if (lists && find(0, " FROM ") > set) {
      const std::size_t end = after_name(1);
      const bool aliased = !is(end, ",") && !among(end, " JOIN LEFT RIGHT INNER CROSS ");
      const Piece target = is(set + 2, ".") ? pieces_[set + 1]
                                            : pieces_[is(end, "AS") ? end + 1
                                                      : aliased     ? end
                                                                    : end - 1];
      replace(1, 1, target.text + " FROM");
      set += 2;
    }
    const std::size_t from = find(0, " FROM ");
    if (from < set) std::rotate(place(from), place(set), place(find(set, " WHERE ")));
    unqualify_assignments();
  }

  void rewrite_delete() {
    if (is(pieces_.size() - 1, "ALL")) pieces_.pop_back();
    const std::size_t from = find(0, " FROM ");
    if (from == 1) return;
    if (from < pieces_.size()) replace(from, from + 1, "USING");
    replace(1, 1, "FROM");
  }

  bool select_has(std::size_t at, std::string_view word) const {
    for (const int depth = pieces_[at].depth; at > 0 && pieces_[at].depth >= depth; --at) {
      if (pieces_[at].depth == depth && (is(at, word) || is(at, "SELECT"))) return is(at, word);
    }
    return false;
  }

  void rewrite_clause(std::size_t at) {
    if (at == 0 && !is(0, "SEL")) return;
    const bool named = at > 0 && (is(at - 1, ".") || is(at - 1, "AS") || is(at - 1, ",") || is(at - 1, "SELECT"));
    if (is(at, "SEL") &&
        (at == 0 || is(at - 1, "(") || is(at - 1, ")") || among(at - 1, " AS UNION ALL MINUS EXCEPT ") ||
         (is(0, "INSERT") && at == after_name(2))) &&
        !is(at + 1, ",") && !is(at + 1, ")") && !is(at + 1, "FROM")) {
      replace(at, at + 1, "SELECT");
    }
    if (is(at, "SELECT") && is(at + 1, "TOP") && at + 2 < pieces_.size() && all_digits(pieces_[at + 2].text))
      erase(at + 1, at + 3);
    if (named && !among(at, " INTERVAL VALUES ")) return;
    if (is(at, "MINUS")) replace(at, at + 1, "EXCEPT");
    if (is(at, "QUALIFY")) replace(at, at + 1, select_has(at, "HAVING") ? "AND" : "HAVING");
    if (is(at, "LIMIT") && is(at + 2, ",")) replace(at + 2, at + 3, "OFFSET");
    if (among(at, " GLOB REGEXP RLIKE ") && !is(at + 1, "(")) replace(at, at + 1, "LIKE");
    if (among(at, " DIV MOD ") && !is(at + 1, "(") && !is(at + 1, ",") && !is(at - 1, "("))
      replace(at, at + 1, is(at, "DIV") ? "/" : "%");
    if (is(at, "SEPARATOR") && is(at + 2, ")")) erase(at, at + 2);
    if (is(at, "ON") && is(at + 1, "DUPLICATE")) replace(at, at + 4, "ON CONFLICT DO UPDATE SET");
    if (is(at, "VALUES") && is(at + 3, ")") && find(0, " CONFLICT ") < at) {
      erase(at + 3, at + 4);
      replace(at, at + 2, "excluded .");
    }
    if (is(at, "FORMAT") && at + 2 < pieces_.size() && pieces_[at + 1].text[0] == '\'') {
      const std::size_t bracket = is(at - 1, "(") && is(at + 2, ")") ? 1 : 0;
      erase(at - bracket, at + 2 + bracket);
    }
    if (is(at, "INTERVAL") && at + 2 < pieces_.size() && all_digits(pieces_[at + 1].text))
      pieces_[at + 1].text = "'" + pieces_[at + 1].text + "'";
    if (is(at, "IS")) {
      const std::size_t next = at + (is(at + 1, "NOT") ? 2 : 1);
      if (!among(next, " NULL TRUE FALSE UNKNOWN DISTINCT NORMALIZED DOCUMENT "))
        replace(at, next, next == at + 1 ? "IS NOT DISTINCT FROM" : "IS DISTINCT FROM");
    }
  }

  Pieces& pieces_;
};

}  // namespace

bool rewrite_dialects(std::vector<SqlSource::Piece>& pieces) { return Rewriter(pieces).rewrite(); }

}  // namespace etl::lineage
