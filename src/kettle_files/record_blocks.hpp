#pragma once

#include <optional>
#include <string>

#include "flow_files/document.hpp"
#include "kettle_files/text_dialect.hpp"

namespace etl::kettle {

// A text in blocks of whole records, each ending in a line feed.
class RecordBlocks {
 public:
  RecordBlocks(flow::Blocks blocks, std::string name, const TextDialect& dialect)
      : blocks_(std::move(blocks)), name_(std::move(name)), dialect_(dialect) {}

  // Empty at the end. A damaged file is a RowError.
  std::string next();

 private:
  void take_start(std::string_view block);
  void take_end(std::string& text) const;
  void settle_returns(std::string& text) const;
  void refuse_joined_lines(std::string_view text, std::size_t at) const;

  flow::Blocks blocks_;
  std::string name_;
  const TextDialect& dialect_;
  std::string unused_;
  bool ended_ = false;
  std::optional<bool> lone_returns_;  // end its lines, as the first block tells
};

}  // namespace etl::kettle
