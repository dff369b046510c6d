#pragma once

// Moving deliveries so that no crash loses or repeats a file. A Move is stored before it is made and removed after its
// folders are synced; making it a second time, from any point, does no harm.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "spool/delivery.hpp"

namespace etl {

// Paths are relative to the home.
struct Move {
  struct Rename {
    std::string name;
    FileState file;
  };

  std::int64_t delivery = 0;
  fs::path from;
  fs::path to;
  std::vector<Rename> files;
  fs::path old_note;
  fs::path note;
  std::string note_text;

  std::string problem;  // why the last try failed

  std::string serialise() const;
  static Move parse(std::int64_t delivery, const std::string& text);
};

// Chooses free places for the moves of one transaction. They must be made in the order planned.
class MovePlanner {
 public:
  // `today` names the dated folders.
  MovePlanner(const Home& home, Date today) : home_(home), today_(today) {}

  // Keeps the names that an earlier, unfinished move still needs.
  void claim(const Move& move);
  // Changes the delivery's place to where the move will leave it.
  Move plan(Delivery& delivery, Area area);

 private:
  bool is_free(const fs::path& path) const;
  bool fits(const Move& move, bool own_folder) const;

  const Home& home_;
  Date today_;
  std::set<fs::path> claimed_;
  std::set<fs::path> vacated_;
};

// Syncs files and folders of the spool. One that is gone is passed over.
void sync_all(const std::set<fs::path>& paths);

// Makes the moves durably. One that fails gets its `problem` set, and does not stop the others.
void make_moves(const Home& home, std::vector<Move>& moves);

// Throws if files could not be renamed between all of the home's spool folders.
void check_one_file_system(const Home& home);

}  // namespace etl
