#include "formats/drafts.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/copying.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace etl::data {
namespace {

fs::path full_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

void append_file(const fs::path& from, const fs::path& to) {
  const Fd source = open_file(from, O_RDONLY);
  copy_durably(source, from, open_file(to, O_WRONLY | O_CREAT | O_APPEND), to);
  fs::remove(from);
}

}  // namespace

fs::path Drafts::add(const fs::path& path) {
  const fs::path full = claim(path);
  if (uses_[full] > 1) fail("{} is written twice", full.native());
  // A retry replaces what a killed attempt left, and one that was cut off may still be writing to it.
  const fs::path hidden = full.parent_path() / fmt::format(".{}.part", full.filename().native());
  fs::remove(hidden);
  return drafts_.emplace_back(Draft{full, hidden}).hidden;
}

// Several jobs may add to one file at once, so no retry could tell which draft beside it is its own.
fs::path Drafts::add_appendix(const fs::path& path, const fs::path& scratch) {
  const fs::path hidden = scratch / fmt::format("append-{}-{}", wall_clock(), random_name());
  return drafts_.emplace_back(Draft{claim(path), hidden, true}).hidden;
}

fs::path Drafts::claim(const fs::path& path) {
  fs::path full = full_path(path);
  if (fs::is_directory(full)) fail("{} is a folder, not a file", full.native());
  if (fs::exists(full) && !fs::is_regular_file(full)) fail("{} is not an ordinary file", full.native());
  make_folders_durably(full.parent_path());
  ++uses_[full];
  return full;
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
