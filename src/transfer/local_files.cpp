#include "transfer/local_files.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>

namespace etl::transfer {

bool receive_file(const fs::path& path, const std::function<bool(const Sink&)>& fetch) {
  const Fd file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  const bool fetched = fetch([&](std::string_view bytes) { write_all(file.get(), bytes, path); });
  sync_fd(file.get(), path);
  return fetched;
}

bool same_content(const fs::path& left, const fs::path& right) {
  constexpr std::size_t kBlock = std::size_t{1} << 18;
  if (fs::file_size(left) != fs::file_size(right)) return false;
  const Fd first = open_file(left, O_RDONLY);
  const Fd second = open_file(right, O_RDONLY);
  std::string ours(kBlock, '\0');
  std::string theirs(kBlock, '\0');
  for (std::size_t size = kBlock; size == kBlock;) {
    size = read_some(first.get(), ours.data(), kBlock, left);
    if (read_some(second.get(), theirs.data(), kBlock, right) != size || ours != theirs) return false;
  }
  return true;
}

bool is_pattern(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

std::vector<fs::path> matching_files(const fs::path& pattern) {
  if (fs::is_regular_file(pattern)) return {pattern};
  std::vector<fs::path> files;
  if (!is_pattern(pattern.filename().native()) || !fs::is_directory(pattern.parent_path())) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(pattern.parent_path())) {
    if (matches_pattern(pattern.filename(), entry.path().filename()) && entry.is_regular_file())
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace etl::transfer
