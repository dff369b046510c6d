#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "flow_files/document.hpp"

struct zip;

namespace etl::flow {

struct ZipMember {
  std::string name;  // a folder's ends in /
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // seconds since 1970
};

class ZipArchive {
 public:
  explicit ZipArchive(const Document& document);

  std::vector<ZipMember> members() const;
  // Without folders.
  std::vector<std::string> entries() const;
  bool has(const std::string& entry) const;
  // An entry that states more than `limit` bytes, or than its packed size allows, is refused at once; one that holds
  // more than it states, then.
  Blocks open(const std::string& entry, std::uint64_t limit = UINT64_MAX) const;

 private:
  std::string name_;
  std::shared_ptr<zip> archive_;
};

struct ZipEntry {
  std::string name;
  std::string content;
  fs::path file;  // if given, in place of the content
};

// `level` is zlib's. With `adds`, an archive that is there keeps its members of other names.
void write_zip(const fs::path& path, const std::vector<ZipEntry>& entries, unsigned level = 1, bool adds = false);

}  // namespace etl::flow
