#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace pugi {
struct xml_node_struct;
}

namespace etl::kettle {

inline constexpr std::size_t kLargestFile = std::size_t{32} << 20;
inline constexpr int kDeepestElement = 100;

// Whether two names are the same to Kettle, which ignores the case of letters.
bool same_name(std::string_view left, std::string_view right);

// An element of a .ktr or .kjb file. It is cheap to copy and keeps its document alive. A missing element is valid and
// has no children. A `path` is tags between slashes, in any letter case; the empty path is the element itself.
class Element {
 public:
  Element() = default;
  // The root. Both throw, naming the file and line, unless it is well-formed XML within the limits.
  static Element load(const fs::path& file);
  // The text is UTF-8, whatever it declares: that of a file that was attached to a job step.
  static Element parse(std::string_view text, const fs::path& file);

  explicit operator bool() const { return node_ != nullptr; }
  std::string_view tag() const;
  // Absolute.
  const fs::path& file() const;
  Element root() const;

  Element child(std::string_view path) const;
  // Every element of the path's last tag, as in list("fields/field").
  std::vector<Element> list(std::string_view path) const;
  std::vector<Element> children() const;

  // As in Kettle, an empty element counts as an absent one, and gives the fallback.
  bool has(std::string_view path) const;
  // Exactly as written, with its white space.
  std::string text(std::string_view path = {}, std::string_view fallback = {}) const;
  // Without the white space around it: for codes and names.
  std::string word(std::string_view path = {}, std::string_view fallback = {}) const;
  // Y, yes and true are true.
  bool flag(std::string_view path, bool fallback = false) const;
  // As in Kettle, what is not a number gives the fallback.
  std::int64_t integer(std::string_view path, std::int64_t fallback = 0) const;
  int small_integer(std::string_view path, int fallback = 0) const;
  // The position of the value in `choices`, in any letter case. The first is the default; another value is an obstacle.
  std::size_t choice(std::string_view path, std::initializer_list<std::string_view> choices) const;

  // The same element, called `label` (such as `step "Sort"`) in its obstacles and in those of all below it.
  Element labelled(std::string label) const;
  const std::string& label() const;
  // Records what stands in the way of running the file, and goes on.
  void unsupported(std::string_view what) const;
  // The same, if the flag is Y or the option has any text. `what` says it in words; by default the tag is named.
  void refuse_flag(std::string_view path, std::string_view what = {}) const;
  void refuse_text(std::string_view path, std::string_view what = {}) const;
  // All that was recorded for the document, each once, as `label: what`.
  std::vector<std::string> obstacles() const;
  // Throws an Error that names them, if there are any.
  void require_supported() const;

 private:
  struct Document;
  Element at(pugi::xml_node_struct* node) const;

  std::shared_ptr<Document> document_;
  pugi::xml_node_struct* node_ = nullptr;
  std::shared_ptr<const std::string> label_;
};

}  // namespace etl::kettle
