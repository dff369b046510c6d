#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace etl::test {

// A fenced block. Its opening line has the language, and may go on with a file's name: ```sql fees.sql
struct Block {
  int line = 0;
  std::string language;
  std::string file;
  std::string text;
  bool follows_block = false;  // with no prose between
};

// A page of Markdown, as a reader sees it.
struct Page {
  static Page read(const fs::path& name);
  static Page parse(const fs::path& name, std::string_view markdown);

  fs::path name;  // from the top of the source tree
  std::string text;
  std::vector<Block> blocks;
  std::vector<std::string> spans;  // code within the prose
  std::vector<std::string> links;  // images too
  std::set<std::string> anchors;
};

fs::path source_tree();
// README.md, CHANGELOG.md and all of docs/.
std::vector<fs::path> page_names();

// Whether the pieces of `shown` between "..." all come in `actual`, in order. With `whole`, nothing else may stand at
// either end. How lines are wrapped and columns padded does not count.
bool fits(std::string_view shown, std::string_view actual, bool whole);
std::vector<std::string> pieces_between_dots(std::string_view shown);
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace etl::test
