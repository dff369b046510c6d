#include "intake/digest.hpp"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "base/error.hpp"
#include "base/saved_text.hpp"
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

bool is_wide(const ByteOrderMark& mark) { return mark.bytes.size() % 2 == 0; }

// Goes by characters, and leaves out the blank lines unless just with them the count is as stated.
std::int64_t recount_lines(const Fd& file, const fs::path& path, char32_t line_end, std::int64_t stated) {
  std::int64_t lines = 0;
  std::int64_t with_text = 0;
  bool has_text = false;
  std::size_t unit = 1;
  bool big_endian = true;
  for_each_block(file, path, [&](std::string_view bytes, bool first) {
    if (const auto mark = first ? byte_order_mark(bytes) : std::nullopt) {
      unit = is_wide(*mark) ? mark->bytes.size() : 1;
      big_endian = mark->bytes.ends_with('\xFF');
      bytes.remove_prefix(mark->bytes.size());
    }
    for (; bytes.size() >= unit; bytes.remove_prefix(unit)) {
      char32_t character = 0;
      for (std::size_t i = 0; i < unit; ++i)
        character = character << 8 | static_cast<unsigned char>(bytes[big_endian ? i : unit - 1 - i]);
      lines += character == line_end ? 1 : 0;
      if (character == line_end) with_text += std::exchange(has_text, false) ? 1 : 0;
      has_text = has_text || character > ' ';
    }
  });
  if (lines == 0 && line_end == U'\n') return recount_lines(file, path, U'\r', stated);
  const int unended = has_text ? 1 : 0;
  return lines + unended == stated ? stated : with_text + unended;
}

}  // namespace

Digest digest_file(const fs::path& path, std::int64_t stated_records, bool sync) try {
  const Fd file = open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  Digest digest;
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  char last = '\n';
  bool wide = false;
  for_each_block(file, path, [&](std::string_view bytes, bool first) {
    if (first) digest.compressed = bytes.starts_with("\x1F\x8B") || bytes.starts_with("\x28\xB5\x2F\xFD");
    if (const auto mark = first ? byte_order_mark(bytes) : std::nullopt) wide = is_wide(*mark);
    XXH3_128bits_update(&state, bytes.data(), bytes.size());
    digest.lines += count_newlines(bytes);
    last = bytes.back();
  });
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  digest.hash = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  digest.lines += last == '\n' ? 0 : 1;
  if (stated_records >= 0 && !digest.compressed && (wide || digest.lines != stated_records))
    digest.lines = recount_lines(file, path, U'\n', stated_records);
  if (sync) sync_fd(file.get(), path);
  return digest;
} catch (const Error& error) {
  return {.problem = escape_bytes(error.what())};
}

}  // namespace etl
