#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace etl {

// Turns one encoding into another, and never substitutes a character. Successive calls continue one stream.
class Transcoder {
 public:
  // Empty if either name is unknown.
  static std::optional<Transcoder> open(const std::string& from, const std::string& to);

  enum class Stop : std::uint8_t { End, Unfinished, Invalid };
  // Converts into `output` from `used` on, which it grows but never shrinks, and takes that much off `input`.
  Stop convert(std::string_view& input, std::string& output, std::size_t& used);
  // Ends the stream with what is still held, such as a letter that might have got an accent or the end of a shift.
  void finish(std::string& output, std::size_t& used);

 private:
  std::unique_ptr<void, int (*)(void*)> handle_{nullptr, nullptr};
};

}  // namespace etl
