#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flow_files/records.hpp"

namespace etl::flow {

struct JsonSelection {
  struct Field {
    std::string name;
    std::string path;              // JSONPath, from the record; empty for the member of that name
    bool is_exact_number = false;  // which is given without an exponent
  };

  std::string rows = "$";  // keys only
  std::vector<Field> fields;
  std::string encoding = "utf-8";
};

// Streams one row for each record. An object or an array comes as its JSON text, as do the matches of a path that can
// have several.
std::unique_ptr<DocumentReader> make_json_reader(const JsonSelection& selection);

// 1.5e3 as 1500. The text itself if it has no exponent, or one beyond 1,000.
std::string without_exponent(std::string_view number);

}  // namespace etl::flow
