#include "formats/lines.hpp"

namespace etl::data {

void Lines::assign(std::string_view bytes, const std::string& newline) {
  bytes_ = bytes;
  newline_ = newline;
  starts_.clear();
}

const std::vector<std::size_t>& Lines::starts() {
  if (!starts_.empty()) return starts_;
  starts_.push_back(0);
  const std::size_t unit = newline_.size();
  for (std::size_t at = 0;
       (at = unit == 1 ? bytes_.find(newline_[0], at) : bytes_.find(newline_, at)) != std::string_view::npos; ++at) {
    if (unit == 1 || at % unit == 0) starts_.push_back(at + unit);
  }
  return starts_;
}

std::string_view Lines::some(std::size_t first, std::size_t count) {
  const std::size_t begin = offset(first);
  return bytes_.substr(begin, offset(first + count) - newline_.size() - begin);
}

}  // namespace etl::data
