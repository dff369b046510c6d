#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transfer/access.hpp"

struct zip;

namespace etl::kettle {

struct ZipMember {
  std::string name;  // a folder's ends in /
  std::uint64_t size = 0;
  Instant modified = 0;
};

// A .zip file. Changes take effect, all at once, in `save`.
class ZipArchive {
 public:
  enum class Mode : std::uint8_t { Read, Add };
  ZipArchive(fs::path path, Mode mode);

  // Throws for a name that would lead out of a folder, and for an archive that unpacks to more than the limit.
  std::vector<ZipMember> members() const;
  void read(std::size_t index, const transfer::Sink& sink) const;

  // `level` is zlib's, from 0 to 9. A member of that name is replaced.
  void add(const fs::path& file, const std::string& name, unsigned level);
  void save();

 private:
  [[noreturn]] void fail_to(std::string_view action) const;

  fs::path path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace etl::kettle
