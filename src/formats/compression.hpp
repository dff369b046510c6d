#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace etl::data {

enum class Compression : std::uint8_t { None, Gzip, Zstd };

// By the ending .gz or .zst.
inline Compression compression_of(const fs::path& path) {
  return path.extension() == ".gz"    ? Compression::Gzip
         : path.extension() == ".zst" ? Compression::Zstd
                                      : Compression::None;
}

// One direction of gzip or zstd.
class Codec;

// The bytes of a file, unpacked if it starts as gzip or zstd do. A packed file that is cut short is an error.
class ByteReader {
 public:
  explicit ByteReader(fs::path path);
  ~ByteReader();

  // Gives fewer than `size` bytes only at the end.
  std::size_t read(char* buffer, std::size_t size);
  // How far into the file on disk it has come.
  std::int64_t position() const { return position_; }

 private:
  std::size_t read_file_bytes(char* buffer, std::size_t size);
  bool refill(std::size_t size);

  fs::path path_;
  Fd file_;
  std::unique_ptr<Codec> codec_;
  std::string buffer_;
  std::string_view pending_;
  std::int64_t position_ = 0;
};

// Writes a file, packed or not.
class ByteWriter {
 public:
  ByteWriter(fs::path path, Compression compression);
  ~ByteWriter();

  void write(std::string_view bytes);
  // Completes the file and syncs it.
  void finish();

 private:
  void pack(std::string_view bytes, bool last);

  fs::path path_;
  Fd file_;
  std::unique_ptr<Codec> codec_;
  std::size_t unsent_ = 0;
};

}  // namespace etl::data
