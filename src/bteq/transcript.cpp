#include "bteq/transcript.hpp"

#include "base/text.hpp"
#include "teradata_script/charset.hpp"

namespace etl::data {

Transcript::Transcript(std::function<void(std::string_view)> output, std::string script_encoding,
                       std::string file_encoding, fs::path folder)
    : output_(std::move(output)),
      encoding_(std::move(script_encoding)),
      file_encoding_(std::move(file_encoding)),
      folder_(std::move(folder)) {}

std::string Transcript::bytes_of(std::string_view text) {
  if (auto bytes = encoding_.encode(text)) return std::move(*bytes);
  std::string escaped;
  for (const char c : text)
    escaped += (c & 0x80) == 0 ? std::string(1, c) : fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
  return escaped;
}

std::string Transcript::read_script(const std::string& name) {
  return decode_script(read_file(path_of(name), kLargestScript), file_encoding_);
}

}  // namespace etl::data
