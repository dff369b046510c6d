#include "intake/digest.hpp"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::size_t kBlockBytes = 128 << 10;

void for_each_block(const Fd& file, const fs::path& path, const std::function<void(std::string_view, bool)>& visit) {
  const auto block = std::make_unique_for_overwrite<char[]>(kBlockBytes);
  ::lseek(file.get(), 0, SEEK_SET);
  bool first = true;
  while (const std::size_t size = read_some(file.get(), block.get(), kBlockBytes, path)) {
    visit({block.get(), size}, std::exchange(first, false));
  }
}

// Fixed strides with a one-byte sum, which the compiler turns into vector code.
std::int64_t count_newlines(std::string_view bytes) {
  constexpr std::size_t kStride = 224;
  std::int64_t count = 0;
  for (; bytes.size() >= kStride; bytes.remove_prefix(kStride)) {
    std::uint8_t in_stride = 0;
    for (std::size_t i = 0; i < kStride; ++i) in_stride += bytes[i] == '\n' ? 1 : 0;
    count += in_stride;
  }
  return count + std::ranges::count(bytes, '\n');
}

std::int64_t count_lines_with_text(const Fd& file, const fs::path& path) {
  std::int64_t count = 0;
  bool has_text = false;
  for_each_block(file, path, [&](std::string_view bytes, bool first) {
    for (const char byte : first ? without_bom(bytes) : bytes) {
      if (byte == '\n') count += std::exchange(has_text, false) ? 1 : 0;
      has_text = has_text || static_cast<unsigned char>(byte) > ' ';
    }
  });
  return count + (has_text ? 1 : 0);
}

}  // namespace

Digest digest_file(const fs::path& path, std::int64_t stated_records, bool sync) try {
  const Fd file = open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  Digest digest;
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  char last = '\n';
  for_each_block(file, path, [&](std::string_view bytes, bool first) {
    if (first) digest.compressed = bytes.starts_with("\x1F\x8B") || bytes.starts_with("\x28\xB5\x2F\xFD");
    XXH3_128bits_update(&state, bytes.data(), bytes.size());
    digest.lines += count_newlines(bytes);
    last = bytes.back();
  });
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  digest.hash = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  digest.lines += last == '\n' ? 0 : 1;
  if (stated_records >= 0 && digest.lines > stated_records && !digest.compressed)
    digest.lines = count_lines_with_text(file, path);
  if (sync) sync_fd(file.get(), path);
  return digest;
} catch (const Error& error) {
  return {.problem = escape_bytes(error.what())};
}

}  // namespace etl
