#include "flow_files/zip_archive.hpp"

#include <fcntl.h>
#include <zip.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/limits.hpp"

namespace etl::flow {
namespace {

std::unique_ptr<zip, void (*)(zip*)> open_zip(const Document& document, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = document.content
                             ? zip_source_buffer_create(document.content->data(), document.content->size(), 0, &error)
                             : zip_source_file_create(document.path.c_str(), 0, -1, &error);
  zip* archive = source == nullptr ? nullptr : zip_open_from_source(source, flags, &error);
  if (archive != nullptr) return {archive, zip_discard};
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  zip_source_free(source);
  fail("{} cannot be opened: {}", document.name(), reason);
}

}  // namespace

ZipArchive::ZipArchive(const Document& document) : name_(document.name()), archive_(open_zip(document, ZIP_RDONLY)) {}

std::vector<ZipMember> ZipArchive::members() const {
  std::vector<ZipMember> members;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    zip_stat_t facts;
    if (zip_stat_index(archive_.get(), i, 0, &facts) != 0) fail("{} is damaged", name_);
    members.push_back({facts.name, facts.size, facts.mtime});
  }
  return members;
}

std::vector<std::string> ZipArchive::entries() const {
  std::vector<std::string> names;
  for (ZipMember& member : members()) {
    if (!member.name.ends_with('/')) names.push_back(std::move(member.name));
  }
  return names;
}

bool ZipArchive::has(const std::string& entry) const {
  return zip_name_locate(archive_.get(), entry.c_str(), ZIP_FL_NOCASE) >= 0;
}

Blocks ZipArchive::open(const std::string& entry, std::uint64_t limit) const {
  const std::string name = fmt::format("{}: {}", name_, escape_bytes(entry));
  zip_stat_t facts;
  const int flags = zip_name_locate(archive_.get(), entry.c_str(), 0) >= 0 ? 0 : ZIP_FL_NOCASE;
  if (zip_stat(archive_.get(), entry.c_str(), flags, &facts) != 0) fail("{} is missing", name);
  if (facts.size > limit) fail("{} unpacks to more than the limit of {} MiB", name, limit >> 20);
  if (facts.size > data::most_unpacked(facts.comp_size)) fail("{} {}", name, data::kUnpacksTooFar);
  zip_file_t* opened = zip_fopen_index(archive_.get(), facts.index, 0);
  if (opened == nullptr) fail("{} cannot be unpacked: {}", name, zip_strerror(archive_.get()));
  const std::shared_ptr<zip_file_t> file(opened, [archive = archive_](zip_file_t* each) { zip_fclose(each); });
  return [file, name, left = facts.size, buffer = std::string(std::size_t{64} * 1024, 0)]() mutable {
    const zip_int64_t got = zip_fread(file.get(), buffer.data(), buffer.size());
    if (got < 0) fail("{} is damaged: {}", name, zip_file_strerror(file.get()));
    if (static_cast<std::uint64_t>(got) > left) fail("{} is damaged: it is longer than stated", name);
    left -= got;
    return std::string_view(buffer.data(), got);
  };
}

void write_zip(const fs::path& path, const std::vector<ZipEntry>& entries, unsigned level, bool adds) {
  // libzip keeps the mode of a file that is there, and would let everyone read a new one.
  if (!adds && !entries.empty()) open_file(path, O_WRONLY | O_CREAT);
  auto archive = open_zip({.path = path}, ZIP_CREATE | (adds ? 0 : ZIP_TRUNCATE));
  const auto check = [&](bool worked) {
    if (!worked) fail("cannot write {}: {}", path.native(), zip_strerror(archive.get()));
  };
  for (const ZipEntry& entry : entries) {
    zip_source_t* source = entry.file.empty()
                               ? zip_source_buffer(archive.get(), entry.content.data(), entry.content.size(), 0)
                               : zip_source_file(archive.get(), entry.file.c_str(), 0, -1);
    check(source != nullptr);
    const zip_flags_t flags = ZIP_FL_ENC_UTF_8 | (adds ? ZIP_FL_OVERWRITE : 0);
    const zip_int64_t index = zip_file_add(archive.get(), entry.name.c_str(), source, flags);
    if (index < 0) zip_source_free(source);
    const zip_int32_t method = level == 0 ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
    check(index >= 0 && zip_set_file_compression(archive.get(), index, method, level) == 0);
  }
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  sync_path(path);
}

}  // namespace etl::flow
