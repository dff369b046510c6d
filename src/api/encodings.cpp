#include "api/encodings.hpp"

#include "base/error.hpp"
#include "base/transcoder.hpp"

namespace etl {

Converted convert_text(std::string_view bytes, const std::string& from, const std::string& to) {
  auto transcoder = Transcoder::open(from, to);
  if (!transcoder) throw UsageError(fmt::format("there is no encoding \"{}\"", from == "utf-8" ? to : from));
  Converted converted;
  std::size_t used = 0;
  converted.whole = transcoder->convert(bytes, converted.text, used) == Transcoder::Stop::End;
  transcoder->finish(converted.text, used);
  converted.text.resize(used);
  return converted;
}

Decoded decode_text(std::string_view bytes, const std::string& home_encoding) {
  for (const std::string& encoding : {std::string("utf-8"), home_encoding}) {
    if (Converted tried = convert_text(bytes, encoding, "utf-8"); tried.whole) return {std::move(tried.text), encoding};
  }
  return {convert_text(bytes, kBytewiseEncoding, "utf-8").text, kBytewiseEncoding};
}

}  // namespace etl
