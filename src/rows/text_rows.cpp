#include "rows/text_rows.hpp"

namespace etl::data {

void TextRowsBuilder::clear() {
  bytes_.clear();
  ends_.clear();
}

void TextRowsBuilder::add(std::string_view field) {
  if (!is_null(field)) bytes_.append(field);
  ends_.push_back(is_null(field) ? -1 : static_cast<std::int64_t>(bytes_.size()));
}

bool TextRowsBuilder::lend(std::size_t width, TextRows& rows) const {
  rows.width = width;
  rows.fields.clear();
  std::int64_t begin = 0;
  for (const std::int64_t end : ends_) {
    rows.fields.push_back(end < 0 ? std::string_view() : std::string_view(bytes_.data() + begin, end - begin));
    if (end >= 0) begin = end;
  }
  return !ends_.empty();
}

}  // namespace etl::data
