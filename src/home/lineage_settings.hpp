#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace etl {

class ObjectReader;

// "lineage" in etc/etl.json.
struct LineageSettings {
  // For "system", "job", "step", "table" and "column": the shell patterns of which a name must match one.
  std::map<std::string, std::vector<std::string>> naming;
  // The OpenLineage receiver; no events are made without a URL.
  std::string url;
  std::string name_space = "etlauto";
  fs::path token_file;

  static LineageSettings read(const ObjectReader& settings, const fs::path& home);
};

}  // namespace etl
