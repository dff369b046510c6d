#include "flow_files/document.hpp"

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/compression.hpp"
#include "formats/encoding.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kDocumentBlock = std::size_t{64} * 1024;

// Unlike data::Encoding, it takes blocks that end in the middle of a character.
class BlockDecoder {
 public:
  BlockDecoder(Blocks bytes, std::string name, std::string encoding)
      : name_(std::move(name)), encoding_(std::move(encoding)), bytes_(std::move(bytes)) {}

  std::string_view next() {
    std::string_view block = bytes_();
    if (std::exchange(started_, true)) return transcoder_ ? decode(block) : block;
    if (const auto mark = byte_order_mark(block)) {
      encoding_ = mark->encoding;
      taken_ = mark->bytes.size();
      block.remove_prefix(taken_);
    }
    if (data::is_utf8_name(encoding_)) return block;
    transcoder_ = Transcoder::open(encoding_, "UTF-8");
    if (!transcoder_) fail("{}: the encoding \"{}\" is unknown", name_, escape_bytes(encoding_));
    return decode(block);
  }

 private:
  std::string_view decode(std::string_view block) {
    rest_ += block;
    std::string_view left = rest_;
    std::size_t used = 0;
    const Transcoder::Stop stop = transcoder_->convert(left, text_, used);
    taken_ += rest_.size() - left.size();
    if (stop == Transcoder::Stop::Invalid || (stop == Transcoder::Stop::Unfinished && block.empty())) {
      fail("{}: byte {} is not valid {}; is the encoding right?", name_, taken_ + 1, encoding_);
    }
    rest_.erase(0, rest_.size() - left.size());
    if (block.empty()) transcoder_->finish(text_, used);
    return used == 0 && !block.empty() ? decode(bytes_()) : std::string_view(text_.data(), used);
  }

  std::string name_;
  std::string encoding_;
  Blocks bytes_;
  std::optional<Transcoder> transcoder_;
  bool started_ = false;
  std::size_t taken_ = 0;
  std::string rest_;
  std::string text_;
};

}  // namespace

std::string Document::name() const { return content ? "the field" : escape_bytes(path.filename().native()); }

Blocks bytes_of(const Document& document) {
  if (document.content) {
    return [rest = *document.content]() mutable {
      const std::string_view block = rest.substr(0, kDocumentBlock);
      rest.remove_prefix(block.size());
      return block;
    };
  }
  return [file = std::make_shared<data::ByteReader>(document.path), buffer = std::string(kDocumentBlock, 0)]() mutable {
    return std::string_view(buffer.data(), file->read(buffer.data(), buffer.size()));
  };
}

Blocks text_of(const Document& document, const std::string& encoding) {
  if (document.content) return bytes_of({.content = without_bom(*document.content)});
  return text_of(bytes_of(document), document.name(), encoding);
}

Blocks text_of(Blocks bytes, const std::string& name, const std::string& encoding) {
  return [decoder = std::make_shared<BlockDecoder>(std::move(bytes), name, encoding)] { return decoder->next(); };
}

std::string hold_whole(const Blocks& blocks, const std::string& name) {
  std::string whole;
  for (std::string_view block = blocks(); !block.empty(); block = blocks()) {
    if (whole.size() + block.size() > kMaxHeldBytes) {
      fail("{} is larger than the limit of {} MiB", name, kMaxHeldBytes >> 20);
    }
    whole += block;
  }
  return whole;
}

std::string whole_text(const Document& document, const std::string& encoding) {
  std::string text = hold_whole(text_of(document, encoding), document.name());
  if (!data::is_valid_utf8(text)) fail("{} is not valid UTF-8; is the encoding right?", document.name());
  return text;
}

}  // namespace etl::flow
