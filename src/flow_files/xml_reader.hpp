#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flow_files/records.hpp"

namespace etl::flow {

struct XmlSelection {
  struct Field {
    std::string path;        // XPath, from the row's node
    bool as_markup = false;  // the node as XML, not its text
  };

  std::string rows;  // XPath
  std::vector<Field> fields;
  std::string encoding;           // empty: as the document says
  bool ignores_prefixes = false;  // of namespaces, in the document
};

// Streams the document if every path is plain, and otherwise holds it whole. A path that is not XPath is an Error.
std::unique_ptr<DocumentReader> make_xml_reader(const XmlSelection& selection);

// The two ways. The first gives null unless every path is plain: names between slashes, then perhaps an attribute.
std::unique_ptr<DocumentReader> make_streaming_xml_reader(const XmlSelection& selection);
std::unique_ptr<DocumentReader> make_xpath_reader(const XmlSelection& selection);

}  // namespace etl::flow
