#include "api/encodings.hpp"

#include <iconv.h>

#include <cstdint>

#include "base/error.hpp"

namespace etl {

Converted convert_text(std::string_view bytes, const std::string& from, const std::string& to) {
  // A slash would ask iconv to drop or replace what it cannot convert.
  const std::string& named = from == "utf-8" ? to : from;
  const bool plain = !named.empty() && named.find('/') == std::string::npos;
  iconv_t converter = plain ? ::iconv_open(to.c_str(), from.c_str()) : nullptr;
  if (!plain || reinterpret_cast<std::intptr_t>(converter) == -1)
    throw UsageError(fmt::format("there is no encoding \"{}\"", named));
  std::string text(4 * bytes.size() + 4, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  text.resize(text.size() - out_left);
  return {std::move(text), in_left == 0};
}

Decoded decode_text(std::string_view bytes, const std::string& home_encoding) {
  for (const std::string& encoding : {std::string("utf-8"), home_encoding}) {
    if (Converted tried = convert_text(bytes, encoding, "utf-8"); tried.whole) return {std::move(tried.text), encoding};
  }
  return {convert_text(bytes, kBytewiseEncoding, "utf-8").text, kBytewiseEncoding};
}

}  // namespace etl
