#include "spool/delivery.hpp"

#include <sys/stat.h>

#include <set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {

std::optional<FileState> FileState::of(const fs::path& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return std::nullopt;
    fail_errno("cannot look at {}", path.native());
  }
  return FileState{static_cast<std::int64_t>(status.st_ino), status.st_size,
                   status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, S_ISREG(status.st_mode)};
}

void to_json(Json& json, const DeliveredFile& file) {
  json = Json::array({escape_bytes(file.name), file.bytes, file.records, file.counted, file.hash, file.modified});
}

void from_json(const Json& json, DeliveredFile& file) {
  file = {unescape_bytes(json.at(0).get<std::string>()), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5)};
}

bool same_content(const Delivery& a, const Delivery& b) {
  const auto hashes = [](const Delivery& delivery) {
    std::multiset<std::string> all;
    for (const DeliveredFile& file : delivery.files) all.insert(file.hash);
    return all;
  };
  return hashes(a) == hashes(b);
}

}  // namespace etl
