#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace etl::flow {

// A Perl-style regular expression over UTF-8, compiled to machine code. A match that backtracks without end is a
// RowError. Copies share the compiled code, and any thread may use it.
class Regex {
 public:
  // Throws an Error that names the fault. Flags go into the pattern, as in (?i).
  explicit Regex(std::string_view pattern);

  std::size_t groups() const;
  bool found_in(std::string_view text) const;
  bool matches_whole(std::string_view text) const;
  // Item 0 is the match and the rest are its groups; one that took no part has no address.
  using Groups = std::vector<std::string_view>;
  bool search(std::string_view text, Groups& groups, std::size_t from = 0) const;
  bool match_whole(std::string_view text, Groups& groups) const;
  // $1 in the replacement is a group, and $$ a dollar sign.
  std::string replace(std::string_view text, std::string_view replacement, bool all = true) const;

  // The pattern that matches just this text.
  static std::string quote(std::string_view text);

 private:
  struct Code;
  std::shared_ptr<const Code> code_;
};

}  // namespace etl::flow
