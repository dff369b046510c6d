#include "formats/encoding.hpp"

#include <simdjson.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

constexpr auto kIconvFailed = static_cast<std::size_t>(-1);

iconv_t open_converter(const std::string& to, const std::string& from) {
  iconv_t handle = ::iconv_open(to.c_str(), from.c_str());
  return reinterpret_cast<std::intptr_t>(handle) == -1 ? nullptr : handle;
}

// Converts until the input ends or a bad sequence starts it. Returns the new length of the output.
std::size_t convert(iconv_t handle, std::string_view& input, std::string& output, std::size_t used) {
  while (true) {
    if (const std::size_t wanted = used + input.size() * 2 + 16; output.size() < wanted) output.resize(wanted);
    char* from = const_cast<char*>(input.data());
    std::size_t left = input.size();
    char* to = output.data() + used;
    std::size_t room = output.size() - used;
    const bool full = ::iconv(handle, &from, &left, &to, &room) == kIconvFailed && errno == E2BIG;
    input = {from, left};
    used = output.size() - room;
    if (!full) return used;
  }
}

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

bool is_known_encoding(const std::string& name) {
  if (is_utf8_name(name)) return true;
  // An empty name would follow the locale, and //IGNORE or //TRANSLIT would change values.
  if (name.empty() || name.find('/') != std::string::npos) return false;
  iconv_t handle = open_converter("UTF-8", name);
  return handle != nullptr && ::iconv_close(handle) == 0;
}

bool is_valid_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

Encoding::Encoding(std::string name) : name_(std::move(name)) {
  if (is_utf8_name(name_)) return;
  decoder_.reset(open_converter("UTF-8", name_));
  encoder_.reset(open_converter(name_, "UTF-8"));
  if (!decoder_ || !encoder_) fail("the encoding \"{}\" is unknown; `iconv -l` lists the known names", name_);
  encode("\n");  // takes the byte order mark, if the encoding starts with one
  newline_ = encode("\n").value();
  ::iconv(encoder_.get(), nullptr, nullptr, nullptr, nullptr);
}

bool Encoding::decode(std::string_view bytes, std::string& text) {
  bool clean = true;
  if (decoder_) {
    std::size_t used = convert(decoder_.get(), bytes, text, 0);
    while (!bytes.empty()) {
      clean = false;
      text.resize(std::max(text.size(), used + 1));
      text[used++] = kBadByte;
      bytes.remove_prefix(std::min(bytes.size(), newline_.size()));
      used = convert(decoder_.get(), bytes, text, used);
    }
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
  bytes.resize(convert(encoder_.get(), text, bytes, 0));
  return text.empty() ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace etl::data
