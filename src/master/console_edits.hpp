#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "master/site.hpp"

namespace etl {

// "alice on 2027-01-02 03:04:05 (why)"
std::string describe_version(const Site& site, std::int64_t version);

// The definitions that were added, changed or removed in the console, and that no job files have been seen to agree
// with since. Applying files must not undo these unnoticed.
class ConsoleEdits {
 public:
  explicit ConsoleEdits(Site& site);

  static void record(Database& store, const Definition& definition, std::int64_t version);

  // The files say otherwise than the store. Returns a warning if that undoes an edit, else nothing.
  std::string contradict(Definition::Kind kind, const std::string& name);
  void refuse_if_contradicted() const;
  // The files are now the truth for all that they cover.
  void settle(const Definitions& proposed);

 private:
  Site& site_;
  std::map<std::pair<std::string, std::string>, std::int64_t> versions_;  // by kind and name
  std::vector<std::string> contradicted_;
};

}  // namespace etl
