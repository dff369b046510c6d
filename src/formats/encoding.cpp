#include "formats/encoding.hpp"

#include <simdjson.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

void mark_invalid_utf8(std::string& text) {
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point != utf::illegal && point != utf::incomplete) continue;
    *start = kBadByte;
    at = start + 1;
  }
}

}  // namespace

bool is_utf8_name(std::string_view name) { return to_lower(name) == "utf-8" || to_lower(name) == "utf8"; }

bool is_known_encoding(const std::string& name) { return is_utf8_name(name) || Transcoder::open(name, "UTF-8"); }

bool is_valid_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

Encoding::Encoding(std::string name) : name_(std::move(name)) {
  if (is_utf8_name(name_)) return;
  decoder_ = Transcoder::open(name_, "UTF-8");
  encoder_ = Transcoder::open("UTF-8", name_);
  if (!decoder_ || !encoder_) fail("the encoding \"{}\" is unknown; `iconv -l` lists the known names", name_);
  encode("\n");  // takes the byte order mark, if the encoding starts with one
  newline_ = encode("\n").value();
  encoder_ = Transcoder::open("UTF-8", name_);
}

bool Encoding::decode(std::string_view bytes, std::string& text) {
  bool clean = true;
  if (decoder_) {
    std::size_t used = 0;
    while (decoder_->convert(bytes, text, used) != Transcoder::Stop::End) {
      clean = false;
      text.resize(std::max(text.size(), used + 2));
      text[used++] = kBadByte;
      // A line that lacks the end of its shift must not swallow the next.
      if (bytes.starts_with(newline_)) {
        text[used++] = '\n';
        decoder_->finish(text, used);
      }
      bytes.remove_prefix(std::min(bytes.size(), newline_.size()));
    }
    // UTF-16 and UTF-32 hold nothing back, and a fresh start would take a leading U+FEFF for a byte order mark.
    if (newline_.size() == 1) decoder_->finish(text, used);
    text.resize(used);
  } else {
    text.assign(bytes);
    clean = is_valid_utf8(text);
    if (!clean) mark_invalid_utf8(text);
  }
  for (std::size_t at = 0; (at = text.find('\0', at)) != std::string::npos; clean = false) text[at] = kBadByte;
  return clean;
}

std::optional<std::string> Encoding::encode(std::string_view text) {
  if (!encoder_) return is_valid_utf8(text) ? std::optional<std::string>(text) : std::nullopt;
  std::string bytes;
  if (text.empty()) return bytes;
  std::size_t used = 0;
  encoder_->convert(text, bytes, used);
  encoder_->finish(bytes, used);
  const std::size_t size = used;
  std::string_view opener = "\n";  // takes the byte order mark that a fresh stream would repeat
  encoder_->convert(opener, bytes, used);
  bytes.resize(size);
  return text.empty() ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace etl::data
