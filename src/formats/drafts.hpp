#pragma once

#include <map>
#include <vector>

#include "base/files.hpp"

namespace etl::data {

// Files are written under hidden names beside their own, which they take only when all are whole. Those that are never
// published are removed.
class Drafts {
 public:
  Drafts() = default;
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() { discard(); }

  // Makes the folder, and returns where to write, and sync, the file. Throws if the same one is added twice.
  fs::path add(const fs::path& path);
  // The same, but in `scratch`; what is written there goes to the end of the file, after what any earlier draft adds.
  fs::path add_appendix(const fs::path& path, const fs::path& scratch);
  bool has(const fs::path& path) const;
  // Whether publishing twice would give another result than once.
  bool appends() const;

  void publish();
  void discard();

 private:
  struct Draft {
    fs::path path;
    fs::path hidden;
    bool appendix = false;
  };

  fs::path claim(const fs::path& path);

  std::vector<Draft> drafts_;
  std::map<fs::path, int> uses_;
};

}  // namespace etl::data
