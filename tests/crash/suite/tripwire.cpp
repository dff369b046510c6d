#include "crash/suite/tripwire.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <map>
#include <new>

#include "base/error.hpp"

namespace etl::test {

Tripwire::Tripwire(LiveSite& site) {
  const fs::path path = site.scratch().write("board", std::string(sizeof(Board), '\0'));
  void* memory = ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, open_file(path, O_RDWR).get(), 0);
  if (memory == MAP_FAILED) fail_errno("cannot map {}", path.native());
  board_ = new (memory) Board;
  site.environment[kBoardVariable] = path;
  site.environment["LD_PRELOAD"] = install_prefix() / "test-bin/crash_shim.so";
  site.environment["ASAN_OPTIONS"] = "verify_asan_link_order=0";
}

Tripwire::~Tripwire() { ::munmap(board_, sizeof(Board)); }

void Tripwire::reset(Sabotage sabotage) { new (board_) Board{.sabotage = sabotage}; }

void Tripwire::arm(const Stop& stop) {
  board_->passed = 0;
  board_->wanted = {};
  stop.point.copy(board_->wanted.data(), board_->wanted.size() - 1);
  board_->countdown = stop.nth;
}

std::vector<Stop> Tripwire::trace() const {
  std::map<std::string, int> counts;
  std::vector<Stop> stops;
  for (unsigned i = 0; i < board_->passed; ++i) {
    const std::string point = board_->trace.at(i).data();
    stops.push_back({point, ++counts[point]});
  }
  return stops;
}

}  // namespace etl::test
