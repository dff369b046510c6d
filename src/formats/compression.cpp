#include "formats/compression.hpp"

#define ZLIB_CONST
#include <fcntl.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <span>
#include <thread>

#include "base/error.hpp"
#include "formats/limits.hpp"

namespace etl::data {

class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Takes from the front of `input` and fills the front of `room`. `last` asks a packer to end its stream.
  virtual void step(std::string_view& input, std::span<char>& room, bool last) = 0;
  // Whether a whole stream has passed.
  bool complete() const { return complete_; }

  std::uint64_t unpacked = 0;

 protected:
  bool complete_ = false;
};

namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} * 1024;

class Gzip final : public Codec {
 public:
  explicit Gzip(bool packs) : packs_(packs) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    const int status = packs ? deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY)
                             : inflateInit2(&stream_, kGzipWindow);
    if (status != Z_OK) fail("gzip: {}", zError(status));
  }
  ~Gzip() override { packs_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }

  void step(std::string_view& input, std::span<char>& room, bool last) override {
    if (complete_) inflateReset(&stream_);  // streams may follow one another
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = room.size();
    const int status = packs_ ? deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH) : inflate(&stream_, Z_NO_FLUSH);
    if (status < 0 && status != Z_BUF_ERROR) fail("gzip: {}", stream_.msg != nullptr ? stream_.msg : zError(status));
    input.remove_prefix(input.size() - stream_.avail_in);
    room = room.last(stream_.avail_out);
    complete_ = status == Z_STREAM_END;
  }

 private:
  bool packs_;
  z_stream stream_{};
};

class Zstd final : public Codec {
 public:
  explicit Zstd(bool packs)
      : packer_(packs ? ZSTD_createCCtx() : nullptr), unpacker_(packs ? nullptr : ZSTD_createDCtx()) {
    if (packs) ZSTD_CCtx_setParameter(packer_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() override {
    ZSTD_freeCCtx(packer_);
    ZSTD_freeDCtx(unpacker_);
  }

  void step(std::string_view& input, std::span<char>& room, bool last) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t left = packer_ != nullptr
                                 ? ZSTD_compressStream2(packer_, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue)
                                 : ZSTD_decompressStream(unpacker_, &out, &in);
    if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
      fail("its window is larger than the limit of 128 MiB; pack it with --long=27 or less");
    if (ZSTD_isError(left) != 0) fail("zstd: {}", ZSTD_getErrorName(left));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    complete_ = left == 0 && (last || packer_ == nullptr);
  }

 private:
  ZSTD_CCtx* packer_;
  ZSTD_DCtx* unpacker_;
};

}  // namespace

ByteReader::ByteReader(fs::path path) : path_(std::move(path)), file_(open_file(path_, O_RDONLY)) {
  ::posix_fadvise(file_.get(), 0, 0, POSIX_FADV_SEQUENTIAL);
  refill(4);
  if (pending_.starts_with("\x1F\x8B")) codec_ = std::make_unique<Gzip>(false);
  if (pending_ == "\x28\xB5\x2F\xFD") codec_ = std::make_unique<Zstd>(false);
  if (pending_ == "PK\x03\x04")
    fail("{} is a zip archive or a workbook; send it as text, gzip or zstd", path_.native());
}

ByteReader::~ByteReader() = default;

std::size_t ByteReader::read_file_bytes(char* buffer, std::size_t size) {
  const std::size_t count = read_some(file_.get(), buffer, size, path_);
  position_ += static_cast<std::int64_t>(count);
  return count;
}

bool ByteReader::refill(std::size_t size) {
  buffer_.resize(size);
  pending_ = {buffer_.data(), read_file_bytes(buffer_.data(), size)};
  return !pending_.empty();
}

std::size_t ByteReader::read(char* buffer, std::size_t size) {
  if (!codec_) {
    const std::size_t held = pending_.copy(buffer, size);
    pending_.remove_prefix(held);
    return held + read_file_bytes(buffer + held, size - held);
  }
  std::span<char> room(buffer, size);
  try {
    while (!room.empty()) {
      const bool more = !pending_.empty() || refill(kChunkBytes);
      if (!more && codec_->complete()) break;
      const std::size_t before = room.size();
      codec_->step(pending_, room, false);
      if (!more && room.size() == before && !codec_->complete()) fail("it is cut short");
    }
  } catch (const Error& error) {
    fail("cannot unpack {}: {}", path_.native(), error.what());
  }
  codec_->unpacked += size - room.size();
  if (codec_->unpacked > most_unpacked(position_ - pending_.size())) fail("{} {}", path_.native(), kUnpacksTooFar);
  return size - room.size();
}

ByteWriter::ByteWriter(fs::path path, Compression compression)
    : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_TRUNC)) {
  if (compression == Compression::Gzip) codec_ = std::make_unique<Gzip>(true);
  if (compression == Compression::Zstd) codec_ = std::make_unique<Zstd>(true);
}

ByteWriter::~ByteWriter() = default;

void ByteWriter::write(std::string_view bytes) {
  constexpr std::size_t kWritebackBytes = std::size_t{8} << 20;
  codec_ ? pack(bytes, false) : write_all(file_.get(), bytes, path_);
  // The disk works while more is made, which leaves little for the sync at the end.
  unsent_ += bytes.size();
  if (unsent_ < kWritebackBytes) return;
  unsent_ = 0;
  // The request can block, and only the sync has to succeed.
  std::thread([file = Fd(::fcntl(file_.get(), F_DUPFD_CLOEXEC, 0))] {
    ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }).detach();
}

void ByteWriter::finish() {
  if (codec_) pack({}, true);
  sync_fd(file_.get(), path_);
}

void ByteWriter::pack(std::string_view bytes, bool last) {
  std::array<char, kChunkBytes> chunk;
  while (last ? !codec_->complete() : !bytes.empty()) {
    std::span<char> room(chunk);
    codec_->step(bytes, room, last);
    write_all(file_.get(), {chunk.data(), chunk.size() - room.size()}, path_);
  }
}

}  // namespace etl::data
