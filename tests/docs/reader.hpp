#pragma once

#include <string>
#include <vector>

#include "docs/page.hpp"

namespace etl::test {

// Does what each block of the page shows, in order and in a new home, and returns the first thing that goes otherwise,
// or nothing. docs/testing.md says how each kind of block is taken.
std::string follow(const Page& page);

}  // namespace etl::test
