#include "attempt/shared_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/error.hpp"
#include "step/shared_files.hpp"

namespace etl {
namespace {

bool means_gone(int error) { return error == ENOENT || error == ESTALE; }

Fd create_exclusively(const fs::path& path) {
  return Fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

}  // namespace

void SharedFolder::create(const std::string& order, const std::string& settings) const {
  // Were the folder to vanish in a power cut, an attempt that had run would look as if it had not.
  make_folders_durably(path_);
  fs::permissions(path_, fs::perms::owner_all);
  fs::create_directory(lease());
  write_file(settings_file(), settings);
  write_file(lease() / "order", order);
  fs::rename(lease() / "order", order_file());
}

bool SharedFolder::publish(std::size_t number, const std::string& record) const {
  std::random_device random;
  const fs::path draft = lease() / fmt::format("{:08x}{:08x}", random(), random());
  const Fd file = create_exclusively(draft);
  if (!file && means_gone(errno)) return false;
  if (!file) fail_errno("cannot create {}", draft.native());
  write_all(file.get(), record, draft);
  sync_fd(file.get(), draft);
  if (::link(draft.c_str(), record_file(number).c_str()) != 0) {
    if (errno != EEXIST && !means_gone(errno)) fail_errno("cannot link {}", record_file(number).native());
    // If its answer was lost, NFS asks again, and is told that the name exists.
    look_afresh(path_);
    if (std::error_code gone; !fs::equivalent(draft, record_file(number), gone)) return false;
  }
  sync_path(path_);
  return true;
}

std::vector<std::string> SharedFolder::read(std::size_t first) const {
  look_afresh(path_);
  std::vector<std::string> records;
  while (fs::exists(record_file(first))) records.push_back(read_file(record_file(first++)));
  return records;
}

void SharedFolder::end_lease() const {
  constexpr int kMostTries = 100;
  // A living slave may add a draft at any moment.
  for (int tries = 1; ::rmdir(lease().c_str()) != 0 && !means_gone(errno); ++tries) {
    if (tries == kMostTries) fail_errno("cannot remove {}", lease().native());
    std::error_code changed;
    fs::remove_all(lease(), changed);
  }
}

std::vector<std::string> SharedFolder::seal(std::size_t first) const {
  if (!fs::exists(path_)) return {};
  end_lease();
  std::vector<std::string> records;
  // Only the server's word that a number is free shows where the journal ends.
  for (; !create_exclusively(record_file(first)); ++first) {
    if (errno != EEXIST) fail_errno("cannot create {}", record_file(first).native());
    look_afresh(path_);
    records.push_back(read_file(record_file(first)));
  }
  sync_path(path_);
  return records;
}

void SharedFolder::remove() const {
  end_lease();
  fs::remove_all(path_);
}

}  // namespace etl
