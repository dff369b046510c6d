#include "flow_files/xml_stream.hpp"

#include <expat.h>
#include <malloc.h>

#include <atomic>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/limits.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {
namespace {

// Expat keeps every distinct name and declaration of a document.
constexpr std::size_t kMostParserMemory = std::size_t{256} << 20;
std::atomic<std::size_t> parser_memory = 0;

void* resize_within_limit(void* old, std::size_t size) {
  const std::size_t before = ::malloc_usable_size(old);
  void* memory = parser_memory - before + size > kMostParserMemory ? nullptr : std::realloc(old, size);
  if (memory != nullptr) parser_memory += ::malloc_usable_size(memory) - before;
  return memory;
}

void give_back(void* memory) {
  parser_memory -= ::malloc_usable_size(memory);
  std::free(memory);
}

constexpr XML_Memory_Handling_Suite kLimitedMemory{[](std::size_t size) { return resize_within_limit(nullptr, size); },
                                                   resize_within_limit, give_back};

std::string declared_encoding(std::string_view start) {
  const std::string_view declaration = start.substr(0, start.starts_with("<?xml") ? start.find("?>") : 0);
  const std::size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return "UTF-8";
  const std::string_view name =
      declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1);
  // Text that can be read this far is not UTF-16, whatever the program that saved it says.
  return to_lower(name) == "utf-16" ? "UTF-8" : std::string(name);
}

}  // namespace

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::string_view attribute(XmlAttributes attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (local_name(*attributes) == name) return attributes[1];
  }
  return {};
}

Blocks xml_text_of(const Document& document, const std::string& encoding) {
  if (document.content) return text_of({.content = trim(*document.content)}, encoding);
  return text_of(document, encoding.empty() ? declared_encoding(bytes_of(document)()) : encoding);
}

XmlStream::XmlStream() : parser_(XML_ParserCreate_MM("UTF-8", &kLimitedMemory, nullptr), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
}

XmlStream::~XmlStream() = default;

// Exceptions must not pass through expat.
template <typename Action>
void XmlStream::handle(void* self, Action action) {
  XmlStream& stream = *static_cast<XmlStream*>(self);
  if (stream.error_) return;
  stream.unparsed_ = 0;
  try {
    action(stream);
  } catch (...) {
    stream.error_ = std::current_exception();
    XML_StopParser(stream.parser_.get(), XML_FALSE);
  }
}

void XmlStream::set_handlers() {
  XML_Parser parser = parser_.get();
  XML_SetUserData(parser, this);
  XML_SetStartElementHandler(parser, [](void* self, const char* name, XmlAttributes attributes) {
    handle(self, [&](XmlStream& stream) {
      if (++stream.depth_ > kMaxNesting) {
        fail("{} line {}: elements are nested deeper than the limit of {}", stream.name_, stream.line(), kMaxNesting);
      }
      stream.on_open(name, attributes);
    });
  });
  XML_SetEndElementHandler(parser, [](void* self, const char* name) {
    handle(self, [&](XmlStream& stream) {
      stream.on_close(name);
      --stream.depth_;
    });
  });
  XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
    handle(self, [&](XmlStream& stream) { stream.on_text({text, static_cast<std::size_t>(size)}); });
  });
  // Left to itself, expat would drop both kinds of entity without a word.
  XML_SetExternalEntityRefHandler(
      parser, [](XML_Parser, const char*, const char*, const char*, const char*) -> int { return XML_STATUS_ERROR; });
  XML_SetSkippedEntityHandler(parser, [](void* self, const char* entity, int is_parameter) {
    handle(self, [&](XmlStream& stream) {
      if (is_parameter != 0) return;
      fail("{} line {}: the entity &{}; is not defined in the document itself", stream.name_, stream.line(), entity);
    });
  });
}

void XmlStream::start(Blocks blocks, std::string name) {
  XML_ParserReset(parser_.get(), "UTF-8");
  set_handlers();
  blocks_ = std::move(blocks);
  name_ = std::move(name);
  depth_ = unparsed_ = 0;
  paused_ = ended_ = false;
  error_ = nullptr;
}

bool XmlStream::run() {
  while (paused_ || !ended_) {
    XML_Status status = XML_STATUS_OK;
    if (std::exchange(paused_, false)) {
      status = XML_ResumeParser(parser_.get());
    } else {
      data::throw_if_cancelled();
      const std::string_view block = blocks_();
      ended_ = block.empty();
      unparsed_ += block.size();
      if (unparsed_ > data::kLongestRecord) {
        fail("{} line {}: a tag or comment is longer than the limit of {} MiB", name_, line(),
             data::kLongestRecord >> 20);
      }
      status = XML_Parse(parser_.get(), block.data(), static_cast<int>(block.size()), ended_ ? 1 : 0);
    }
    if (error_) std::rethrow_exception(error_);
    if (status == XML_STATUS_SUSPENDED) return true;
    if (status == XML_STATUS_OK) continue;
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_EXTERNAL_ENTITY_HANDLING) fail("{} line {}: external entities are never read", name_, line());
    if (code == XML_ERROR_NO_MEMORY) {
      fail("{} line {}: its distinct names and declarations take more than the limit of {} MiB", name_, line(),
           kMostParserMemory >> 20);
    }
    fail("{} line {} is not valid XML: {}", name_, line(), XML_ErrorString(code));
  }
  return false;
}

void XmlStream::pause() {
  if (!std::exchange(paused_, true)) XML_StopParser(parser_.get(), XML_TRUE);
}

std::int64_t XmlStream::line() const { return static_cast<std::int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

std::int64_t XmlStream::column() const {
  return static_cast<std::int64_t>(XML_GetCurrentColumnNumber(parser_.get())) + 1;
}

void XmlStream::append_limited(std::string& value, std::string_view text) const {
  if (value.size() + text.size() > data::kLongestRecord) {
    fail("{} line {}: a value is longer than the limit of {} MiB", name_, line(), data::kLongestRecord >> 20);
  }
  value += text;
}

}  // namespace etl::flow
