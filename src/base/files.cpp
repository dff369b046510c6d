#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"

namespace etl {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

Fd open_file(const fs::path& path, int flags, unsigned mode) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd) fail_errno("cannot open {}", path.native());
  return fd;
}

std::size_t read_some(int fd, char* buffer, std::size_t size, const fs::path& path) {
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count = ::read(fd, buffer + filled, size - filled);
    if (count == 0) break;
    if (count > 0) {
      filled += count;
    } else if (errno != EINTR) {
      fail_errno("cannot read {}", path.native());
    }
  }
  return filled;
}

std::string read_all(int fd, const fs::path& path, std::size_t limit) {
  std::string bytes;
  std::array<char, 16384> block;
  for (std::size_t count = block.size(); count == block.size();) {
    count = read_some(fd, block.data(), block.size(), path);
    bytes.append(block.data(), count);
    if (bytes.size() > limit) fail("{} is larger than the limit of {} bytes", path.native(), limit);
  }
  return bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  return read_all(open_file(path, O_RDONLY).get(), path, limit);
}

void write_all(int fd, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail_errno("cannot write {}", path.native());
    }
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes, path);
}

void write_file_durably(const fs::path& path, std::string_view bytes) {
  const fs::path folder = fs::absolute(path).parent_path();
  const fs::path draft = folder / ("." + path.filename().native() + ".part");
  write_file(draft, bytes);
  sync_path(draft);
  if (::rename(draft.c_str(), path.c_str()) != 0) fail_errno("cannot write {}", path.native());
  sync_path(folder);
}

void sync_fd(int fd, const fs::path& path) {
  if (::fsync(fd) != 0) fail_errno("cannot sync {}", path.native());
}

void sync_path(const fs::path& path) { sync_fd(open_file(path, O_RDONLY).get(), path); }

void make_folders_durably(const fs::path& path) {
  if (fs::is_directory(path)) return;
  const fs::path parent = fs::absolute(path).parent_path();
  make_folders_durably(parent);
  if (::mkdir(path.c_str(), 0770) != 0 && (errno != EEXIST || !fs::is_directory(path))) {
    fail_errno("cannot create the folder {}", path.native());
  }
  sync_path(parent);
}

}  // namespace etl
