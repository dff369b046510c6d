#pragma once

// An attempt on the cluster: its folder on the shared file system. Locks, notifications and prompt visibility cannot be
// had across hosts, so all rests on operations that the file server itself carries out one at a time: link, exclusive
// create and rmdir.
//
//   order, settings  from the master
//   0, 1, 2, ...     the journal, one record a file. Each is written in `lease` and then linked to its number, which
//                    can succeed only once. Whoever makes record 0 has claimed the attempt.
//   lease/           The master removes it to give the attempt up. No record can appear after that, and a slave starts
//                    no step before its record has appeared, so the master then knows of every step that ever begins.

#include <string>
#include <vector>

#include "base/files.hpp"

namespace etl {

class SharedFolder {
 public:
  explicit SharedFolder(fs::path path) : path_(std::move(path)) {}

  const fs::path& path() const { return path_; }
  fs::path order_file() const { return path_ / "order"; }
  fs::path settings_file() const { return path_ / "settings"; }
  fs::path progress_file() const { return path_ / "progress"; }
  fs::path output_file() const { return path_ / "output"; }
  fs::path stop_file() const { return path_ / "stop"; }
  fs::path lease() const { return path_ / "lease"; }

  void create(const std::string& order, const std::string& settings) const;
  // Durable on return. False if the number is taken or the lease is gone.
  bool publish(std::size_t number, const std::string& record) const;
  // Those from `first` on that this host can see by now.
  std::vector<std::string> read(std::size_t first) const;
  // Ends the lease, and returns all the records from `first` on that there will ever be.
  std::vector<std::string> seal(std::size_t first) const;
  void remove() const;

 private:
  fs::path record_file(std::size_t number) const { return path_ / std::to_string(number); }
  void end_lease() const;

  fs::path path_;
};

}  // namespace etl
