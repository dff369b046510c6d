#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "base/error.hpp"
#include "base/moves.hpp"
#include "spool/mounts.hpp"
#include "spool/move.hpp"

namespace etl {
namespace {

// Each stage is done for all the moves before anything is synced, so one journal commit serves them all.
class Mover {
 public:
  Mover(const Home& home, std::vector<Move>& moves) : home_(home), root_(home.root()), moves_(moves) {}

  void run() {
    for (Move& move : moves_) move.problem.clear();
    stage([&](Move& move) { make_folder(root_ / move.to); });
    stage([&](Move& move) { transfer(move); });
    for (const Move& move : moves_) {
      if (move.problem.empty()) remove_own_folders(move.from);
    }
  }

 private:
  static void attempt(Move& move, const std::function<void()>& action) {
    try {
      if (move.problem.empty()) action();
    } catch (const Error& error) {
      move.problem = error.what();
    }
  }

  void stage(const std::function<void(Move&)>& action) {
    for (Move& move : moves_) attempt(move, [&] { action(move); });
    try {
      sync_all(std::exchange(to_sync_, {}));
    } catch (const Error& error) {
      for (Move& move : moves_) move.problem = error.what();
    }
  }

  void make_folder(const fs::path& folder) {
    if (FileState::of(folder)) return;
    make_folder(folder.parent_path());
    if (::mkdir(folder.c_str(), 0770) != 0) fail_errno("cannot create the folder {}", folder.native());
    to_sync_.insert(folder.parent_path());
  }

  void transfer(Move& move) {
    const fs::path note = root_ / move.note;
    const Fd file = open_file(note, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    write_all(file.get(), move.note_text, note);
    ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    for (const auto& [name, state] : move.files) {
      const fs::path from = root_ / move.from / name;
      const fs::path to = root_ / move.to / name;
      // Otherwise it has been moved already, and the name is free or another file's.
      const auto now = FileState::of(from);
      if (!now || now->inode != state.inode || FileState::of(to) == state) continue;
      move_without_replacing(from, to);
    }
    if (!move.old_note.empty()) ::unlink((root_ / move.old_note).c_str());
    for (const fs::path& path : {move.note, move.note.parent_path(), move.to, move.from, move.old_note.parent_path()}) {
      if (!path.empty()) to_sync_.insert(root_ / path);
    }
  }

  void remove_own_folders(const fs::path& relative) const {
    const auto is_area = [&](const fs::path& path) {
      return std::ranges::any_of(kAreas, [&](Area area) { return home_.area(area) == path; });
    };
    for (fs::path folder = root_ / relative; !is_area(folder) && ::rmdir(folder.c_str()) == 0;) {
      folder = folder.parent_path();
    }
  }

  const Home& home_;
  const fs::path& root_;
  std::vector<Move>& moves_;
  std::set<fs::path> to_sync_;
};

}  // namespace

void sync_all(const std::set<fs::path>& paths) {
  // Each sync flushes the disk's cache, so for a crowd one of the whole file system is far quicker.
  constexpr std::size_t kCrowd = 100;
  for (const fs::path& path : paths) {
    const Fd file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file && errno == ENOENT) continue;
    if (!file || (paths.size() >= kCrowd ? ::syncfs(file.get()) : ::fsync(file.get())) != 0) {
      fail_errno("cannot sync {}", path.native());
    }
    if (paths.size() >= kCrowd) return;
  }
}

void make_moves(const Home& home, std::vector<Move>& moves) { Mover(home, moves).run(); }

void check_one_file_system(const Home& home) {
  const fs::path receive = home.area(Area::Receive);
  for (const Area area : kAreas) {
    if (mount_of(home.area(area)) != mount_of(receive)) {
      fail("{} and {} are on different file systems; all of DATA must be on one, so that a move is a single rename",
           receive.native(), home.area(area).native());
    }
  }
}

}  // namespace etl
