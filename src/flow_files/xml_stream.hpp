#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "flow_files/document.hpp"

struct XML_ParserStruct;

namespace etl::flow {

// Names and values by turns, ending in a null.
using XmlAttributes = const char**;

std::string_view local_name(std::string_view name);
// By its name without a prefix. NULL if absent.
std::string_view attribute(XmlAttributes attributes, std::string_view name);
// The document as UTF-8, by its own declaration unless `encoding` is given.
Blocks xml_text_of(const Document& document, const std::string& encoding);

// Parses XML as it comes. Nothing outside the document is ever read, and nesting and entities are limited.
class XmlStream {
 public:
  XmlStream();
  virtual ~XmlStream();

  void start(Blocks blocks, std::string name);
  // Parses until a handler pauses, or else to the end, when it returns false.
  bool run();

 protected:
  virtual void on_open(std::string_view name, XmlAttributes attributes) = 0;
  virtual void on_close(std::string_view /*name*/) {}
  // One text may come in several pieces.
  virtual void on_text(std::string_view /*text*/) {}

  void pause();
  // In on_open and on_close, 1 for the root.
  std::size_t depth() const { return depth_; }
  std::int64_t line() const;
  std::int64_t column() const;
  const std::string& document_name() const { return name_; }
  void append_limited(std::string& value, std::string_view text) const;

 private:
  template <typename Action>
  static void handle(void* self, Action action);
  void set_handlers();

  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  Blocks blocks_;
  std::string name_;
  std::size_t depth_ = 0;
  std::size_t unparsed_ = 0;
  bool paused_ = false;
  bool ended_ = false;
  std::exception_ptr error_;
};

}  // namespace etl::flow
