#include "base/text.hpp"
#include "flow/text_files.hpp"

namespace etl::flow {
namespace {

// Some converters map two characters to one byte without complaint, so what is written must also read back.
bool survives_encoding(std::string_view text, const std::string& name) {
  data::Encoding encoding(name);
  const auto bytes = encoding.encode(text);
  std::string back;
  return bytes && (encoding.decode(*bytes, back), back == text);
}

void require_encodable(std::string_view text, const std::string& encoding) {
  if (data::is_utf8_name(encoding) || survives_encoding(text, encoding)) return;
  for (const std::string_view line : split(text, '\n')) {
    if (!survives_encoding(line, encoding)) fail("{} cannot be written in {}", data::shown(line), encoding);
  }
}

}  // namespace

TextFileWriter::TextFileWriter(const fs::path& path, data::Compression compression, const std::string& encoding,
                               Spell spell)
    : output_(path, compression), encoding_(encoding), spell_(std::move(spell)) {}

void TextFileWriter::write(const Chunk& chunk) {
  write([this, chunk] {
    std::string text;
    spell_(chunk, text);
    return text;
  });
}

void TextFileWriter::write(std::function<std::string()> make) {
  if (work_.full()) put(work_.take());
  work_.add([this, make = std::move(make)] {
    std::string text = make();
    require_encodable(text, encoding_.name());
    return text;
  });
}

void TextFileWriter::write_text(std::string_view text) {
  drain();
  require_encodable(text, encoding_.name());
  put(text);
}

void TextFileWriter::put(std::string_view text) {
  data::is_utf8_name(encoding_.name()) ? output_.write(text) : output_.write(encoding_.encode(text).value());
}

void TextFileWriter::drain() {
  while (!work_.empty()) put(work_.take());
}

void TextFileWriter::finish() {
  drain();
  output_.finish();
}

}  // namespace etl::flow
