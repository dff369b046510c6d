#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flow_files/document.hpp"

struct zip;

namespace etl::flow {

inline constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{4} << 30;

class ZipArchive {
 public:
  explicit ZipArchive(const Document& document);

  // Without folders.
  std::vector<std::string> entries() const;
  bool has(const std::string& entry) const;
  // An entry that states more than `limit` bytes is refused at once, and one that holds more than it states, then.
  Blocks open(const std::string& entry, std::uint64_t limit = kMaxUnpackedBytes) const;

 private:
  std::string name_;
  std::shared_ptr<zip> archive_;
};

struct ZipEntry {
  std::string name;
  std::string content;
  fs::path file;  // if given, in place of the content
};

void write_zip(const fs::path& path, const std::vector<ZipEntry>& entries);

}  // namespace etl::flow
