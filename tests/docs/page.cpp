#include "docs/page.hpp"

#include <cmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

// As GitHub makes it.
std::string anchor_of(cmark_node* heading) {
  std::string anchor;
  for (cmark_node* part = cmark_node_first_child(heading); part != nullptr; part = cmark_node_next(part)) {
    const char* literal = cmark_node_get_literal(part);
    anchor += to_lower(literal != nullptr ? literal : "");
  }
  std::ranges::replace(anchor, ' ', '-');
  std::erase_if(anchor, [](unsigned char c) { return std::ispunct(c) != 0 && c != '-' && c != '_'; });
  return anchor;
}

Block block_of(cmark_node* node) {
  std::vector<std::string_view> info = split_words(cmark_node_get_fence_info(node));
  info.resize(2);
  return {.line = cmark_node_get_start_line(node),
          .language = std::string(info[0]),
          .file = std::string(info[1]),
          .text = cmark_node_get_literal(node),
          .follows_block = cmark_node_get_type(cmark_node_previous(node)) == CMARK_NODE_CODE_BLOCK};
}

void gather(cmark_node* node, Page& page) {
  const cmark_node_type type = cmark_node_get_type(node);
  if (type == CMARK_NODE_CODE_BLOCK) page.blocks.push_back(block_of(node));
  if (type == CMARK_NODE_CODE) page.spans.push_back(replaced(cmark_node_get_literal(node), "\\|", "|"));
  if (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE) page.links.emplace_back(cmark_node_get_url(node));
  if (type == CMARK_NODE_HEADING) page.anchors.insert(anchor_of(node));
  for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
    gather(child, page);
}

std::string on_one_line(std::string_view text) { return fmt::format("{}", fmt::join(split_words(text), " ")); }

}  // namespace

Page Page::read(const fs::path& name) { return parse(name, read_file(source_tree() / name)); }

Page Page::parse(const fs::path& name, std::string_view markdown) {
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> document(
      cmark_parse_document(markdown.data(), markdown.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  Page page{.name = name, .text = std::string(markdown)};
  gather(document.get(), page);
  return page;
}

fs::path source_tree() { return ETL_SOURCE_DIR; }

std::vector<fs::path> page_names() {
  std::vector<fs::path> names{"README.md", "CHANGELOG.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_tree() / "docs")) {
    if (entry.path().extension() == ".md") names.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> pieces_between_dots(std::string_view shown) {
  const std::string text = replaced(on_one_line(shown), "...", "\n");
  std::vector<std::string> pieces;
  for (const std::string_view piece : split(text, '\n')) pieces.emplace_back(trim(piece));
  return pieces;
}

bool fits(std::string_view shown, std::string_view actual, bool whole) {
  const std::string text = on_one_line(actual);
  const std::vector<std::string> pieces = pieces_between_dots(shown);
  if (whole && pieces.size() == 1) return text == pieces[0];
  std::size_t at = 0;
  for (const std::string& piece : pieces) {
    at = text.find(piece, at);
    if (at == std::string::npos) return false;
    at += piece.size();
  }
  return !whole || (text.starts_with(pieces.front()) && text.ends_with(pieces.back()));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace etl::test
