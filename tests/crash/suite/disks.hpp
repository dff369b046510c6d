#pragma once

// Small disks that a test can fill, or cut the power to. They are mounted in a namespace of the test's own, so no one
// else sees them and they go when it ends.

#include <stdexcept>

#include "support/temp_folder.hpp"

namespace etl::test {

struct CannotMount : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class SmallDisk {
 public:
  SmallDisk();
  ~SmallDisk();

  const fs::path& path() const { return folder_.path(); }
  void fill() const;
  void make_room() const;

 private:
  TempFolder folder_;
};

// An ext4 file system in an image file. It writes to the image only when a program syncs.
class ImageDisk {
 public:
  ImageDisk();
  ~ImageDisk();

  fs::path path() const { return folder_.path() / "disk"; }
  // Keeps all that has been written, for `restore`.
  void save();
  void restore();
  // Forgets all that has not reached the image. No program may be using the disk.
  void cut_power();

 private:
  void mount() const;
  void unmount() const;
  void copy(const char* from, const char* to) const;

  TempFolder folder_;
};

}  // namespace etl::test
