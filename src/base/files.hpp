#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace etl {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Every function below throws an Error that names the path. Descriptors are opened close-on-exec.
Fd open_file(const fs::path& path, int flags, unsigned mode = 0660);
// Reads until `size` bytes or the end of the file, and returns how many came.
std::size_t read_some(int fd, char* buffer, std::size_t size, const fs::path& path);
std::string read_all(int fd, const fs::path& path, std::size_t limit = std::size_t{1} << 28);
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{1} << 28);
void write_all(int fd, std::string_view bytes, const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);
// After a power cut the path holds either its old content or all of the new.
void write_file_durably(const fs::path& path, std::string_view bytes);

void sync_fd(int fd, const fs::path& path);
// Works on files and on folders.
void sync_path(const fs::path& path);
// Creates what is missing, with mode 0770, and syncs the parent of each folder made.
void make_folders_durably(const fs::path& path);

}  // namespace etl
