#include "master/spooler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "store/delivery_table.hpp"

namespace etl {
namespace {

Area area_for(const Run& run, const Part& part, const Part* current) {
  if (part.processed) return Area::Complete;
  if (&part != current || run.status == Status::Waiting) return Area::Queue;
  return run.status == Status::Running ? Area::Process : Area::Error;
}

}  // namespace

Spooler::Spooler(Site& site) : site_(site) {
  check_one_file_system(site.home);
  for (Query row = site.store->query("SELECT delivery_id, steps, problem FROM moves ORDER BY sequence"); row.next();) {
    moves_.push_back(Move::parse(row.integer(0), row.text(1)));
    delayed_[row.integer(0)] = row.text(2);
  }
  move();
}

void Spooler::set_aside(Delivery delivery, Area area, const std::string& reason) {
  delivery.set_aside = area;
  delivery.reason = reason;
  delivery.id == 0 ? add_delivery(*site_.store, delivery) : update_delivery(*site_.store, delivery);
  const std::string_view folder = area_name(area);
  site_.record_event(folder.substr(folder.find('/') + 1), delivery.job, delivery.date,
                     fmt::format("{} goes to {}: {}", escape_bytes(delivery.control.name), folder, reason));
  placed_.erase(delivery.id);
  reconsider(delivery.id);
}

bool Spooler::is_moving(std::int64_t delivery) const { return delayed_.contains(delivery); }

bool Spooler::is_leaving_receive(const std::string& name) const {
  return std::ranges::any_of(moves_, [&](const Move& move) {
    return move.from == Delivery().folder && std::ranges::count(move.files, name, &Move::Rename::name) > 0;
  });
}

void Spooler::plan(const Decisions& decisions) {
  for (const auto& [key, part] : decisions.dropped_parts) {
    set_aside(read_delivery(*site_.store, part.id), Area::Bypass, site_.world().label(key) + " was skipped");
  }
  std::map<std::int64_t, Area> wanted;
  const auto want_parts = [&](const Run& run) {
    const Part* current = run.next_part();
    for (const Part& part : run.parts) {
      const Area area = area_for(run, part, current);
      const auto [known, added] = placed_.try_emplace(part.id, area);
      if (added || std::exchange(known->second, area) != area) wanted[part.id] = area;
      if (run.status == Status::Done || run.status == Status::Skipped) placed_.erase(part.id);
    }
  };
  for (const auto& entry : decisions.runs) want_parts(entry.second);
  for (const std::int64_t id : std::exchange(unplaced_, {})) {
    if (wanted.contains(id)) continue;
    const Delivery delivery = read_delivery(*site_.store, id);
    placed_.erase(id);
    if (delivery.set_aside) {
      wanted[id] = *delivery.set_aside;
    } else if (const auto run = site_.book().find({*delivery.job, *delivery.date})) {
      want_parts(*run);
    }
  }
  if (wanted.empty()) return;

  std::vector<std::pair<Delivery, Area>> movers;
  for (const auto& [id, area] : wanted) {
    Delivery delivery = read_delivery(*site_.store, id);
    if (delivery.area != area && !delivery.cleaned && !is_moving(id)) movers.emplace_back(std::move(delivery), area);
  }
  // Those that leave `process` make room for those that enter it.
  std::ranges::stable_partition(movers, [](const auto& mover) { return mover.first.area == Area::Process; });
  MovePlanner planner(site_.home, site_.world().today());
  for (const Move& stuck : moves_) planner.claim(stuck);
  std::int64_t sequence = site_.store->number("SELECT max(sequence) FROM moves");
  for (auto& [delivery, area] : movers) {
    const Move& move = moves_.emplace_back(planner.plan(delivery, area));
    site_.store->write("INSERT INTO moves VALUES (?, ?, ?, NULL)", delivery.id, ++sequence, move.serialise());
    update_delivery(*site_.store, delivery);
  }
}

void Spooler::move() {
  if (moves_.empty()) return;
  make_moves(site_.home, moves_);
  std::erase_if(moves_, [&](const Move& move) {
    if (move.problem.empty()) {
      site_.store->write("DELETE FROM moves WHERE delivery_id = ?", move.delivery);
      // Its run may have gone on meanwhile.
      if (delayed_.erase(move.delivery) > 0) reconsider(move.delivery);
    } else if (std::exchange(delayed_[move.delivery], move.problem) != move.problem) {
      const Delivery delivery = read_delivery(*site_.store, move.delivery);
      const std::string problem = escape_bytes(move.problem);
      site_.store->write("UPDATE moves SET problem = ? WHERE delivery_id = ?", problem, move.delivery);
      site_.record_event("move_failed", delivery.job, delivery.date, problem + "; it is tried again every second");
    }
    return move.problem.empty();
  });
}

}  // namespace etl
