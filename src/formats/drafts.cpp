#include "formats/drafts.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/copying.hpp"
#include "base/error.hpp"

namespace etl::data {
namespace {

fs::path full_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

void append_file(const fs::path& from, const fs::path& to) {
  const Fd source = open_file(from, O_RDONLY);
  copy_durably(source, from, open_file(to, O_WRONLY | O_CREAT | O_APPEND), to);
  fs::remove(from);
}

}  // namespace

fs::path Drafts::add(const fs::path& path) { return add(path, false); }
fs::path Drafts::add_appendix(const fs::path& path) { return add(path, true); }

fs::path Drafts::add(const fs::path& path, bool appendix) {
  const fs::path full = full_path(path);
  if (fs::is_directory(full)) fail("{} is a folder, not a file", full.native());
  if (fs::exists(full) && !fs::is_regular_file(full)) fail("{} is not an ordinary file", full.native());
  const int earlier = uses_[full]++;
  if (earlier > 0 && !appendix) fail("{} is written twice", full.native());
  make_folders_durably(full.parent_path());
  // A retry replaces what a killed attempt left. But several jobs may add to one file at once.
  const std::string owner = appendix ? fmt::format(".{}.{}", ::getpid(), earlier) : "";
  const std::string name = fmt::format(".{}{}.part", full.filename().native(), owner);
  // An attempt that was cut off may still be writing to it.
  fs::remove(full.parent_path() / name);
  return drafts_.emplace_back(Draft{full, full.parent_path() / name, appendix}).hidden;
}

bool Drafts::has(const fs::path& path) const { return uses_.contains(full_path(path)); }
bool Drafts::appends() const { return std::ranges::any_of(drafts_, &Draft::appendix); }

void Drafts::publish() {
  std::set<fs::path> folders;
  for (const Draft& draft : drafts_) {
    draft.appendix ? append_file(draft.hidden, draft.path) : fs::rename(draft.hidden, draft.path);
    folders.insert(draft.path.parent_path());
  }
  drafts_.clear();
  uses_.clear();
  for (const fs::path& folder : folders) sync_path(folder);
}

void Drafts::discard() {
  for (const Draft& draft : drafts_) ::unlink(draft.hidden.c_str());
  drafts_.clear();
  uses_.clear();
}

}  // namespace etl::data
