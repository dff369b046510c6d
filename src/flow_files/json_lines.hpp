#pragma once

#include "flow_files/document_rows.hpp"
#include "flow_files/json_reader.hpp"

namespace etl::flow {

// Reads a file of JSON lines on all cores; `convert` is called on several threads at once. If the file does not start
// as many lines, it delivers nothing and returns false.
bool read_json_lines(const Document& document, const JsonSelection& selection, const DocumentRows::Convert& convert,
                     const DocumentRows::Deliver& deliver);

}  // namespace etl::flow
