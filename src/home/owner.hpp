#pragma once

#include "home/home.hpp"

namespace etl {

// If this process is root's and the home is another user's, becomes that user for good. Otherwise root would run what
// that user can edit, and leave files that the daemons cannot write.
void act_as_owner(const Home& home);

}  // namespace etl
