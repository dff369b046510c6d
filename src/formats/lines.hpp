#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace etl::data {

// Whole lines in their file's own encoding. They are found only when asked for, and counted from 0.
class Lines {
 public:
  void assign(std::string_view bytes, const std::string& newline);

  std::string_view bytes() const { return bytes_; }
  std::size_t count() { return starts().size() - 1; }
  std::size_t offset(std::size_t line) { return starts().at(line); }
  // Without the last line feed.
  std::string_view some(std::size_t first, std::size_t count);

 private:
  const std::vector<std::size_t>& starts();

  std::string_view bytes_;
  std::string newline_;
  std::vector<std::size_t> starts_;
};

}  // namespace etl::data
