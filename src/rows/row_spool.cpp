#include "rows/row_spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace etl::data {
namespace {

struct Header {
  std::size_t width;
  std::size_t fields;
  std::size_t bytes;
};

}  // namespace

RowSpool::RowSpool(const fs::path& folder) {
  std::string name = folder / "rows-XXXXXX";
  file_ = Fd(::mkostemp(name.data(), O_CLOEXEC));
  if (!file_) fail_errno("cannot create a file in {}", folder.native());
  ::unlink(name.c_str());
  path_ = name;
}

void RowSpool::add(const TextRows& rows) {
  sizes_.clear();
  bytes_.clear();
  for (const std::string_view field : rows.fields) {
    sizes_.push_back(is_null(field) ? -1 : static_cast<std::int32_t>(field.size()));
    bytes_ += field;
  }
  const Header header{rows.width, sizes_.size(), bytes_.size()};
  write_all(file_.get(), {reinterpret_cast<const char*>(&header), sizeof header}, path_);
  write_all(file_.get(), {reinterpret_cast<const char*>(sizes_.data()), sizes_.size() * sizeof sizes_[0]}, path_);
  write_all(file_.get(), bytes_, path_);
}

void RowSpool::rewind() { ::lseek(file_.get(), 0, SEEK_SET); }
std::int64_t RowSpool::position() const { return ::lseek(file_.get(), 0, SEEK_CUR); }

bool RowSpool::next(TextRows& rows) {
  const auto read = [&](void* into, std::size_t size) {
    return read_some(file_.get(), static_cast<char*>(into), size, path_) == size;
  };
  Header header{};
  if (!read(&header, sizeof header)) return false;
  sizes_.resize(header.fields);
  bytes_.resize(header.bytes);
  if (!read(sizes_.data(), sizes_.size() * sizeof sizes_[0]) || !read(bytes_.data(), bytes_.size())) {
    fail("{} is cut short", path_.native());
  }
  rows.width = header.width;
  rows.fields.clear();
  const char* at = bytes_.data();
  for (const std::int32_t size : sizes_) {
    rows.fields.push_back(size < 0 ? std::string_view() : std::string_view(at, size));
    at += rows.fields.back().size();
  }
  return true;
}

}  // namespace etl::data
