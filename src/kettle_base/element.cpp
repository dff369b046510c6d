#include "kettle_base/element.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <mutex>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"

namespace etl::kettle {
namespace {

std::string declared_encoding(std::string_view bytes) {
  if (const auto mark = byte_order_mark(bytes)) return mark->encoding;
  const std::string_view head = bytes.substr(0, bytes.find('>') + 1);
  pugi::xml_document declaration;
  declaration.load_buffer(head.data(), head.size(), pugi::parse_declaration, pugi::encoding_utf8);
  const std::string name = declaration.child("xml").attribute("encoding").as_string("UTF-8");
  // Text that can be read this far is not UTF-16, whatever the program that saved it says.
  return same_name(name, "UTF-16") ? "UTF-8" : name;
}

std::ptrdiff_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::string decode_document(std::string_view bytes, const fs::path& file) {
  const std::string name = declared_encoding(bytes);
  if (!data::is_known_encoding(name)) fail("{}: the encoding \"{}\" is not known", file.native(), escape_bytes(name));
  std::string text;
  if (!data::Encoding(name).decode(bytes, text)) {
    fail("{}: line {} is not valid {}, the encoding that the file declares", file.native(),
         line_at(text, text.find(data::kBadByte)), name);
  }
  return text;
}

struct DepthGauge : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& /*node*/) override { return depth() < kDeepestElement; }
};

bool is_element_named(const pugi::xml_node& node, std::string_view tag) {
  return node.type() == pugi::node_element && same_name(node.name(), tag);
}

}  // namespace

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

struct Element::Document {
  pugi::xml_document xml;
  fs::path file;
  std::mutex mutex;
  std::vector<std::string> obstacles;
};

Element Element::load(const fs::path& file) {
  return parse(decode_document(read_file(file, kLargestFile), file), file);
}

Element Element::parse(std::string_view text, const fs::path& file) {
  if (text.size() > kLargestFile) fail("{} is larger than the limit of {} bytes", file.native(), kLargestFile);
  Element root;
  root.document_ = std::make_shared<Document>();
  root.document_->file = fs::absolute(file).lexically_normal();
  pugi::xml_document& xml = root.document_->xml;
  const pugi::xml_parse_result parsed =
      xml.load_buffer(text.data(), text.size(),
                      pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_doctype, pugi::encoding_utf8);
  if (!parsed) {
    fail("{}: line {} is not well-formed XML: {}", file.native(),
         line_at(text, static_cast<std::size_t>(parsed.offset)), to_lower(parsed.description()));
  }
  for (const pugi::xml_node& node : xml.children()) {
    if (node.type() == pugi::node_doctype && std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos)
      fail("{}: the file defines XML entities, which are not expanded", file.native());
  }
  if (DepthGauge gauge; !xml.traverse(gauge))
    fail("{}: elements are nested more than {} deep", file.native(), kDeepestElement);
  root.node_ = xml.document_element().internal_object();
  return root;
}

Element Element::at(pugi::xml_node_struct* node) const {
  Element other = *this;
  other.node_ = node;
  return other;
}

std::string_view Element::tag() const { return pugi::xml_node(node_).name(); }

const fs::path& Element::file() const {
  static const fs::path none;
  return document_ ? document_->file : none;
}

Element Element::root() const {
  if (!document_) return {};
  Element root = at(document_->xml.document_element().internal_object());
  root.label_.reset();
  return root;
}

Element Element::child(std::string_view path) const {
  pugi::xml_node node(node_);
  if (path.empty()) return *this;
  for (const std::string_view tag : split(path, '/'))
    node = node.find_child([&](const pugi::xml_node& each) { return is_element_named(each, tag); });
  return at(node.internal_object());
}

std::vector<Element> Element::list(std::string_view path) const {
  const std::size_t slash = path.rfind('/');
  const pugi::xml_node parent(slash == std::string_view::npos ? node_ : child(path.substr(0, slash)).node_);
  std::vector<Element> found;
  for (const pugi::xml_node& each : parent.children()) {
    if (is_element_named(each, path.substr(slash + 1))) found.push_back(at(each.internal_object()));
  }
  return found;
}

std::vector<Element> Element::children() const {
  std::vector<Element> found;
  for (const pugi::xml_node& each : pugi::xml_node(node_).children()) {
    if (each.type() == pugi::node_element) found.push_back(at(each.internal_object()));
  }
  return found;
}

bool Element::has(std::string_view path) const { return !text(path).empty(); }

std::string Element::text(std::string_view path, std::string_view fallback) const {
  std::string value;
  for (const pugi::xml_node& piece : pugi::xml_node(child(path).node_).children()) value += piece.value();
  return value.empty() ? std::string(fallback) : value;
}

std::string Element::word(std::string_view path, std::string_view fallback) const {
  const std::string value = text(path);
  return std::string(trim(value).empty() ? fallback : trim(value));
}

bool Element::flag(std::string_view path, bool fallback) const {
  const std::string value = to_lower(word(path));
  return value.empty() ? fallback : value == "y" || value == "yes" || value == "true";
}

std::int64_t Element::integer(std::string_view path, std::int64_t fallback) const {
  return parse_integer(word(path)).value_or(fallback);
}

int Element::small_integer(std::string_view path, int fallback) const {
  const std::int64_t value = integer(path, fallback);
  return value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max() ? fallback
                                                                                            : static_cast<int>(value);
}

std::size_t Element::choice(std::string_view path, std::initializer_list<std::string_view> choices) const {
  const std::string value = word(path);
  const auto* found = std::ranges::find_if(choices, [&](std::string_view each) { return same_name(each, value); });
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  if (!value.empty()) unsupported(fmt::format("option {} = {}", path, value));
  return 0;
}

Element Element::labelled(std::string label) const {
  Element other = *this;
  other.label_ = std::make_shared<const std::string>(std::move(label));
  return other;
}

const std::string& Element::label() const {
  static const std::string none;
  return label_ ? *label_ : none;
}

void Element::unsupported(std::string_view what) const {
  std::string line = label().empty() ? std::string(what) : fmt::format("{}: {}", label(), what);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  if (!document_) fail("{}", line);
  const std::lock_guard lock(document_->mutex);
  if (std::ranges::find(document_->obstacles, line) == document_->obstacles.end())
    document_->obstacles.push_back(std::move(line));
}

void Element::refuse_flag(std::string_view path, std::string_view what) const {
  if (flag(path)) unsupported(what.empty() ? fmt::format("option {}", path) : fmt::format("{} ({})", what, path));
}

void Element::refuse_text(std::string_view path, std::string_view what) const {
  if (!word(path).empty())
    unsupported(what.empty() ? fmt::format("option {}", path) : fmt::format("{} ({})", what, path));
}

std::vector<std::string> Element::obstacles() const {
  if (!document_) return {};
  const std::lock_guard lock(document_->mutex);
  return document_->obstacles;
}

void Element::require_supported() const {
  if (const std::vector<std::string> found = obstacles(); !found.empty())
    fail("unsupported {}: {}", file().native(), join(found, "; "));
}

}  // namespace etl::kettle
