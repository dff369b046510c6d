#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "master/site.hpp"
#include "spool/move.hpp"

namespace etl {

// Keeps each delivery in the folder that the state of its run calls for.
class Spooler {
 public:
  // Takes up the moves that were under way.
  explicit Spooler(Site& site);

  // Stores the delivery with its reason, as an event too. It is moved with the next turn.
  void set_aside(Delivery delivery, Area area, const std::string& reason);
  void reconsider(std::int64_t delivery) { unplaced_.insert(delivery); }

  // Before the commit: stores the moves that the decisions call for.
  void plan(const Decisions& decisions);
  // After the commit. The records of those that succeed are removed in the next transaction.
  void move();

  bool is_moving(std::int64_t delivery) const;
  bool is_leaving_receive(const std::string& name) const;
  bool has_stuck_moves() const { return !moves_.empty(); }
  bool has_unplaced() const { return !unplaced_.empty(); }

 private:
  Site& site_;
  std::set<std::int64_t> unplaced_;
  std::vector<Move> moves_;
  std::map<std::int64_t, std::string> delayed_;    // moves that outlasted their turn, with the problem last reported
  std::unordered_map<std::int64_t, Area> placed_;  // for unfinished runs, whose parts would else be read at each change
};

}  // namespace etl
