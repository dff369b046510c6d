#pragma once

#include "home/home.hpp"
#include "host/ledger.hpp"

namespace etl::data {

// The ledger's counterpart for a step that acts outside the warehouse: a file that says started, and then done.
class Marker {
 public:
  Marker(const Home& home, const LedgerKey& key);

  std::optional<Attempt> find() const;
  void write(const Attempt& attempt) const;

 private:
  fs::path local_;
  fs::path path_;  // the same, unless the home uses a cluster, whose nodes cannot see var
};

// Returns how many were removed.
std::int64_t forget_markers(const Home& home, const std::vector<RunName>& runs);

}  // namespace etl::data
