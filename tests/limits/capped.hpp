#pragma once

#include <string>
#include <vector>

#include "edge/rig/edge_site.hpp"

namespace etl::test {

// A home whose programs each get 1 GiB of address space and 15 s of processor time. With sanitizers, which reserve
// far more, they get only the time, and ten times as much.
class CappedSite : public EdgeSite {
 public:
  explicit CappedSite(const std::string& settings = "{}");

  // Starts the daemons and caps them, and so all that they start.
  void up_capped();
  // Runs one of our programs in the scratch folder.
  Finished run_capped(std::vector<std::string> argv, std::string_view input = {}) const;
};

// In each copy, @ becomes its number, counted from `first`, and ^ the next.
std::string copies(std::string_view text, std::size_t count, std::size_t first = 0);

}  // namespace etl::test
