#include "crash/suite/disks.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/process.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

void must(int result, const char* action) {
  if (result != 0) throw CannotMount(fmt::format("cannot {} here: {}", action, std::strerror(errno)));
}

void enter_own_namespace() {
  if (::unshare(CLONE_NEWNS) != 0) {
    const std::string user = fmt::format("{0} {0} 1", ::getuid());
    const std::string group = fmt::format("{0} {0} 1", ::getgid());
    must(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "make a mount namespace");
    try {
      write_file("/proc/self/setgroups", "deny");
      write_file("/proc/self/uid_map", user);
      write_file("/proc/self/gid_map", group);
    } catch (const Error& error) {
      throw CannotMount(error.what());
    }
  }
  must(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "keep mounts private");
}

void run(std::vector<std::string> argv) {
  const Finished finished = run_program({.argv = std::move(argv)});
  if (finished.exit_code != 0) fail("{}", finished.err);
}

}  // namespace

SmallDisk::SmallDisk() {
  enter_own_namespace();
  must(::mount("none", path().c_str(), "tmpfs", 0, "size=8m"), "mount a tmpfs");
}

SmallDisk::~SmallDisk() { ::umount2(path().c_str(), MNT_DETACH); }

void SmallDisk::fill() const {
  const Fd ballast = open_file(path() / "ballast", O_WRONLY | O_CREAT | O_APPEND);
  const std::string block(1 << 20, 'x');
  while (::write(ballast.get(), block.data(), block.size()) > 0) {
  }
  if (errno != ENOSPC) fail_errno("cannot fill {}", path().native());
}

void SmallDisk::make_room() const { fs::remove(path() / "ballast"); }

ImageDisk::ImageDisk() {
  if (::geteuid() != 0) throw CannotMount("only root may mount a disk image");
  enter_own_namespace();
  fs::create_directory(path());
  const fs::path image = folder_.write("live", "");
  fs::resize_file(image, 32 << 20);
  run({"/sbin/mkfs.ext4", "-q", "-b", "4096", "-N", "512", "-E", "lazy_itable_init=0", image});
  try {
    mount();
  } catch (const Error& error) {
    throw CannotMount(fmt::format("cannot mount a disk image here: {}", error.what()));
  }
}

ImageDisk::~ImageDisk() { ::umount2(path().c_str(), MNT_DETACH); }

// Left to itself, ext4 commits every few seconds, and syncs a file that replaces another.
void ImageDisk::mount() const {
  run({"mount", "-t", "ext4", "-o", "loop,commit=300,noauto_da_alloc", folder_.path() / "live", path()});
}

void ImageDisk::unmount() const {
  if (!eventually([&] { return ::umount(path().c_str()) == 0; })) fail_errno("cannot unmount {}", path().native());
}

// Always to a new file, for a loop device may not yet have let go of the old one.
void ImageDisk::copy(const char* from, const char* to) const {
  run({"cp", "--sparse=always", "--remove-destination", folder_.path() / from, folder_.path() / to});
}

void ImageDisk::save() {
  unmount();
  copy("live", "saved");
  copy("saved", "live");
  mount();
}

void ImageDisk::restore() {
  unmount();
  copy("saved", "live");
  mount();
}

void ImageDisk::cut_power() {
  copy("live", "cut");
  unmount();
  fs::rename(folder_.path() / "cut", folder_.path() / "live");
  mount();
}

}  // namespace etl::test
