#include "kettle_jobs/zip_archive.hpp"

#include <zip.h>

#include <algorithm>

#include "base/text.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

constexpr std::uint64_t kAlwaysUnpacked = std::uint64_t{1} << 30;
constexpr std::uint64_t kLargestZipRatio = 200;

bool stays_inside(const std::string& name) {
  const fs::path path = name;
  return !name.empty() && path.is_relative() && std::ranges::count(path, "..") == 0;
}

}  // namespace

ZipArchive::ZipArchive(fs::path path, Mode mode) : path_(std::move(path)), archive_(nullptr, ::zip_discard) {
  int code = 0;
  archive_.reset(::zip_open(path_.c_str(), mode == Mode::Read ? ZIP_RDONLY : ZIP_CREATE, &code));
  if (archive_) return;
  zip_error_t error;
  ::zip_error_init_with_code(&error, code);
  const std::string cause = ::zip_error_strerror(&error);
  ::zip_error_fini(&error);
  fail("cannot open {}: {}", path_.native(), cause);
}

void ZipArchive::fail_to(std::string_view action) const {
  fail("cannot {} {}: {}", action, path_.native(), ::zip_strerror(archive_.get()));
}

std::vector<ZipMember> ZipArchive::members() const {
  const std::uint64_t limit = std::max(kAlwaysUnpacked, kLargestZipRatio * fs::file_size(path_));
  std::vector<ZipMember> members(static_cast<std::size_t>(::zip_get_num_entries(archive_.get(), 0)));
  std::uint64_t room = limit;
  for (std::size_t i = 0; i < members.size(); ++i) {
    zip_stat_t status;
    if (::zip_stat_index(archive_.get(), i, 0, &status) != 0) fail_to("read");
    members[i] = {status.name, status.size, status.mtime * kSecond};
    std::ranges::replace(members[i].name, '\\', '/');
    if (!stays_inside(members[i].name))
      fail("{} holds \"{}\", which would lie outside the folder", path_.native(), escape_bytes(members[i].name));
    if (status.size > room) fail("{} unpacks to more than the limit of {} bytes", path_.native(), limit);
    room -= status.size;
  }
  return members;
}

void ZipArchive::read(std::size_t index, const transfer::Sink& sink) const {
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(::zip_fopen_index(archive_.get(), index, 0),
                                                               ::zip_fclose);
  if (!file || ::zip_stat_index(archive_.get(), index, 0, &status) != 0) fail_to("read");
  std::string block(std::size_t{1} << 18, '\0');
  for (std::uint64_t left = status.size;;) {
    data::throw_if_cancelled();
    const zip_int64_t count = ::zip_fread(file.get(), block.data(), block.size());
    if (count < 0) fail("cannot read {}: {}", path_.native(), ::zip_file_strerror(file.get()));
    const auto size = static_cast<std::size_t>(count);
    if (size == 0) return;
    if (size > left) fail("{} holds more than it states", path_.native());
    left -= size;
    sink({block.data(), size});
  }
}

void ZipArchive::add(const fs::path& file, const std::string& name, unsigned level) {
  zip_source_t* source = ::zip_source_file(archive_.get(), file.c_str(), 0, -1);
  const zip_int64_t index =
      source != nullptr ? ::zip_file_add(archive_.get(), name.c_str(), source, ZIP_FL_OVERWRITE) : -1;
  if (index < 0) {
    ::zip_source_free(source);
    fail_to(fmt::format("add {} to", file.native()));
  }
  ::zip_set_file_compression(archive_.get(), static_cast<zip_uint64_t>(index),
                             level == 0 ? ZIP_CM_STORE : ZIP_CM_DEFLATE, level);
}

void ZipArchive::save() {
  if (::zip_close(archive_.get()) != 0) fail_to("write");
  [[maybe_unused]] const zip* freed = archive_.release();
  sync_path(path_);
  sync_path(path_.parent_path());
}

}  // namespace etl::kettle
