#pragma once

#include <map>
#include <string>

#include "base/files.hpp"

namespace etl {

class ObjectReader;

// "kettle" in etc/etl.json: what Kettle's files need in order to run here unchanged.
struct KettleSettings {
  fs::path properties;                             // empty looks in the usual places
  fs::path repository;                             // the folder that stands in for one
  fs::path ca_file;                                // for FTPS, HTTPS and mail
  std::map<std::string, fs::path> paths;           // by the start of a name as the files write it
  std::map<std::string, std::string> connections;  // ours, by the files' name for it
  bool own_connections = false;                    // a server that only a file defines may be connected to

  static KettleSettings read(const ObjectReader& settings, const fs::path& home);
};

}  // namespace etl
