// A line of switches (x: XML, not JSON; p: prefixes are ignored), a line with the path of the rows, one with those of
// the fields between tabs, and then the document.

#include "base/text.hpp"
#include "flow_files/json_reader.hpp"
#include "flow_files/xml_reader.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"

namespace etl::fuzz {
namespace {

std::string document_values(flow::DocumentReader& reader, std::size_t width, std::string_view content) {
  reader.open({.content = content});
  std::string shown;
  for (bool more = true; more;) {
    flow::Records records(width);
    more = reader.read(records);
    data::TextRows rows;
    records.lend(rows);
    for (const std::string_view value : rows.fields) {
      shown += data::is_null(value) ? "NULL," : fmt::format("{}:{},", value.size(), value);
    }
  }
  return shown;
}

bool check_xml_paths(const flow::XmlSelection& selection, std::string_view content) {
  const std::string whole = document_values(*flow::make_xpath_reader(selection), selection.fields.size(), content);
  if (const auto streaming = flow::make_streaming_xml_reader(selection)) {
    require_same(whole, document_values(*streaming, selection.fields.size(), content),
                 "plain paths give what XPath gives");
  }
  return !whole.empty();
}

bool check_json_paths(const flow::JsonSelection& selection, std::string_view content) {
  const auto reader = flow::make_json_reader(selection);
  const std::string values = document_values(*reader, selection.fields.size(), content);
  require(data::is_valid_utf8(values), "values are UTF-8", escape_bytes(values));
  require_same(values, document_values(*reader, selection.fields.size(), content), "a reader can be used again");
  return !values.empty();
}

bool fuzz_document(std::string_view input) {
  const Switches with(input);
  const std::string rows(take_line(input));
  const std::string_view paths = take_line(input);
  // Paths are text, from a flow's JSON or a step's XML.
  const auto is_text = [](std::string_view path) { return data::is_valid_utf8(path) && path.find('\0') == path.npos; };
  if (!is_text(rows) || !is_text(paths)) return false;
  flow::XmlSelection xml{.rows = rows, .ignores_prefixes = with['p']};
  flow::JsonSelection json{.rows = rows};
  for (const std::string_view path : split(paths, '\t')) {
    xml.fields.push_back({.path = std::string(path)});
    json.fields.push_back({.name = "id", .path = std::string(path), .is_exact_number = json.fields.empty()});
  }
  return with['x'] ? check_xml_paths(xml, input) : check_json_paths(json, input);
}

const bool kDocumentAdded = add_target("document", fuzz_document);

}  // namespace
}  // namespace etl::fuzz
