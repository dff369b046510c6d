#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flow_files/document.hpp"

namespace etl::flow {

// One JSON value, with numbers as they were written. Nodes lie in the document's order; the root is 0.
struct JsonTree {
  enum class Kind : std::uint8_t { Null, Boolean, Number, Text, Array, Object };
  using Index = std::uint32_t;
  struct Node {
    Kind kind;
    Index end;  // the node after its last descendant
    // In `bytes`: its key, if it is a member, and straight after that its text.
    std::uint32_t at;
    std::uint32_t key_size;
    std::uint32_t text_size;
  };

  std::vector<Node> nodes;
  std::string bytes;

  Kind kind(Index node) const { return nodes[node].kind; }
  bool is_container(Index node) const { return kind(node) >= Kind::Array; }
  // Children go from node + 1 to end(node), each starting at the end of the one before.
  Index end(Index node) const { return nodes[node].end; }
  std::string_view key(Index node) const { return {bytes.data() + nodes[node].at, nodes[node].key_size}; }
  std::string_view text(Index node) const {
    return {bytes.data() + nodes[node].at + nodes[node].key_size, nodes[node].text_size};
  }
  void append_json(Index node, std::string& out) const;
};

// Parses one JSON value or a series of them, as in JSON lines, and hands over one record at a time.
class JsonStream {
 public:
  using Receiver = std::function<void(const JsonTree&)>;

  // The records are the values under `keys`; arrays on the way and at the end are entered.
  // With no list at all, each top value is one record, and may be as large as whatever is held whole.
  JsonStream(std::optional<std::vector<std::string>> keys, Receiver receiver);
  ~JsonStream();

  void start(Blocks blocks, std::string name);
  // Parses one block. False at the end.
  bool advance();

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  Blocks blocks_;
  std::int64_t line_ = 1;
  bool inside_ = false;  // a top value
};

}  // namespace etl::flow
