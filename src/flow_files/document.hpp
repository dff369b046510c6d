#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace etl::flow {

inline constexpr std::size_t kMaxNesting = 256;
// For whatever has to be held whole.
inline constexpr std::size_t kMaxHeldBytes = std::size_t{256} << 20;

// A file, or the value of a field that holds what a file would.
struct Document {
  fs::path path;
  std::optional<std::string_view> content;

  // For messages.
  std::string name() const;
};

// Each call gives the next bytes, which last until the following one. Empty at the end.
using Blocks = std::function<std::string_view()>;

// A file that starts as gzip or zstd do is unpacked.
Blocks bytes_of(const Document& document);
// As UTF-8 with no byte order mark. Such a mark overrides `encoding`; a field is always UTF-8.
// UTF-8 is passed on unchecked, as every parser checks it.
Blocks text_of(const Document& document, const std::string& encoding);
Blocks text_of(Blocks bytes, const std::string& name, const std::string& encoding);
std::string hold_whole(const Blocks& blocks, const std::string& name);
// Checked.
std::string whole_text(const Document& document, const std::string& encoding);

}  // namespace etl::flow
