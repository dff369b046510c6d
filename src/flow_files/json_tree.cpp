#include "flow_files/json_tree.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/escapes.hpp"
#include "formats/limits.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {
namespace {

// Builds the tree of each record from the parser's events, and passes over whatever lies outside records.
struct JsonEvents {
  using Kind = JsonTree::Kind;
  using Text = boost::json::string_view;
  using Code = boost::json::error_code;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;
  static constexpr std::size_t kAstray = SIZE_MAX;

  struct Level {
    std::size_t matched;  // how many of the keys lead here
    bool is_object;
  };

  std::optional<std::vector<std::string>> keys;
  JsonStream::Receiver receiver;
  std::string name;
  JsonTree tree;
  std::vector<JsonTree::Index> open;
  std::vector<Level> outside;
  std::uint32_t at = 0;  // where the coming node's bytes start
  std::uint32_t key_size = 0;
  bool saw_key = false;
  bool saw_rows = false;

  void forget() {
    tree.nodes.clear();
    tree.bytes.clear();
    at = key_size = 0;
  }

  // For a value that starts outside any record.
  bool starts_record(Kind kind) {
    if (!keys) return true;
    std::size_t matched = outside.empty() ? 0 : outside.back().matched;
    if (matched != kAstray && !outside.empty() && outside.back().is_object) {
      saw_key = true;
      matched = std::string_view(tree.bytes.data(), key_size) == (*keys)[matched] ? matched + 1 : kAstray;
    }
    saw_rows = saw_rows || matched == keys->size();
    if (matched == keys->size() && kind != Kind::Array && (kind != Kind::Null || keys->empty())) return true;
    if (kind >= Kind::Array) outside.push_back({matched, kind == Kind::Object});
    forget();
    return false;
  }

  bool add(Kind kind, Text last = {}) {
    tree.bytes.append(last.data(), last.size());
    if (open.empty() && !starts_record(kind)) return true;
    const auto index = static_cast<JsonTree::Index>(tree.nodes.size());
    const auto size = static_cast<std::uint32_t>(tree.bytes.size());
    tree.nodes.push_back({kind, index + 1, at, key_size, size - at - key_size});
    at = size;
    key_size = 0;
    if (kind >= Kind::Array) open.push_back(index);
    return deliver();
  }

  bool close() {
    if (open.empty()) {
      outside.pop_back();
      return true;
    }
    tree.nodes[open.back()].end = static_cast<JsonTree::Index>(tree.nodes.size());
    open.pop_back();
    return deliver();
  }

  bool deliver() {
    if (!open.empty()) return true;
    receiver(tree);
    forget();
    return true;
  }

  bool part(Text text) {
    tree.bytes.append(text.data(), text.size());
    return true;
  }

  bool on_document_begin(Code& /*code*/) { return true; }
  bool on_document_end(Code& /*code*/) { return true; }
  bool on_array_begin(Code& /*code*/) { return add(Kind::Array); }
  bool on_array_end(std::size_t /*size*/, Code& /*code*/) { return close(); }
  bool on_object_begin(Code& /*code*/) { return add(Kind::Object); }
  bool on_object_end(std::size_t /*size*/, Code& /*code*/) { return close(); }
  bool on_string_part(Text text, std::size_t /*size*/, Code& /*code*/) { return part(text); }
  bool on_string(Text text, std::size_t /*size*/, Code& /*code*/) { return add(Kind::Text, text); }
  bool on_key_part(Text text, std::size_t /*size*/, Code& /*code*/) { return part(text); }
  bool on_key(Text text, std::size_t /*size*/, Code& /*code*/) {
    part(text);
    key_size = static_cast<std::uint32_t>(tree.bytes.size()) - at;
    return true;
  }
  bool on_number_part(Text text, Code& /*code*/) { return part(text); }
  bool on_int64(std::int64_t /*value*/, Text text, Code& /*code*/) { return add(Kind::Number, text); }
  bool on_uint64(std::uint64_t /*value*/, Text text, Code& /*code*/) { return add(Kind::Number, text); }
  bool on_double(double /*value*/, Text text, Code& /*code*/) { return add(Kind::Number, text); }
  bool on_bool(bool value, Code& /*code*/) { return add(Kind::Boolean, value ? "true" : "false"); }
  bool on_null(Code& /*code*/) { return add(Kind::Null, "null"); }
  bool on_comment_part(Text /*text*/, Code& /*code*/) { return true; }
  bool on_comment(Text /*text*/, Code& /*code*/) { return true; }
};

boost::json::parse_options json_options() {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  options.allow_trailing_commas = true;
  return options;
}

}  // namespace

void JsonTree::append_json(Index node, std::string& out) const {
  if (kind(node) == Kind::Text) return append_json_text(out, text(node));
  if (!is_container(node)) return void(out += text(node));
  const bool object = kind(node) == Kind::Object;
  out += object ? '{' : '[';
  for (Index child = node + 1; child < end(node); child = end(child)) {
    if (child > node + 1) out += ',';
    if (object) append_json_text(out, key(child));
    if (object) out += ':';
    append_json(child, out);
  }
  out += object ? '}' : ']';
}

struct JsonStream::Parser : boost::json::basic_parser<JsonEvents> {
  Parser() : basic_parser(json_options()) {}
};

JsonStream::JsonStream(std::optional<std::vector<std::string>> keys, Receiver receiver)
    : parser_(std::make_unique<Parser>()) {
  parser_->handler().keys = std::move(keys);
  parser_->handler().receiver = std::move(receiver);
}

JsonStream::~JsonStream() = default;

void JsonStream::start(Blocks blocks, std::string name) {
  JsonEvents& events = parser_->handler();
  parser_->reset();
  events.name = std::move(name);
  events.forget();
  events.open.clear();
  events.outside.clear();
  events.saw_key = events.saw_rows = inside_ = false;
  blocks_ = std::move(blocks);
  line_ = 1;
}

bool JsonStream::advance() {
  const JsonEvents& events = parser_->handler();
  data::throw_if_cancelled();
  const std::string_view block = blocks_();
  std::size_t at = 0;
  do {
    // Files that were joined leave a Ctrl-Z or a byte order mark between values.
    if (!inside_) at = block.find_first_not_of(" \t\r\n\x1A\xEF\xBB\xBF", at);
    if (at == std::string_view::npos) break;
    boost::json::error_code code;
    at += parser_->write_some(!block.empty(), block.empty() ? "" : &block[at], block.size() - at, code);
    if (code) {
      line_ += std::ranges::count(block.substr(0, at), '\n');
      if (code == boost::json::error::too_deep) {
        fail("{} line {}: values are nested deeper than the limit of {}", events.name, line_, kMaxNesting);
      }
      fail("{} line {} is not valid JSON in UTF-8: {}", events.name, line_, code.message());
    }
    inside_ = !parser_->done();
    if (!inside_) parser_->reset();
  } while (at < block.size());
  for (at = 0; (at = block.find('\n', at)) != std::string_view::npos; ++at) ++line_;
  const std::size_t limit = events.keys ? data::kLongestRecord : kMaxHeldBytes;
  if (events.tree.bytes.size() + events.tree.nodes.size() * 4 > limit) {
    fail("{} line {}: one record is larger than the limit of {} MiB", events.name, line_, limit >> 20);
  }
  if (block.empty() && events.saw_key && !events.saw_rows) {
    fail("{} has nothing under \"{}\"", events.name, join(*events.keys, "."));
  }
  return !block.empty();
}

}  // namespace etl::flow
