#pragma once

#include "base/json_fwd.hpp"
#include "home/alert_settings.hpp"
#include "home/home.hpp"

namespace etl {

// Returns once the receiver has taken the message (message.hpp), and throws the cause if it has not.
void deliver(const Home& home, const AlertSettings& settings, const Destination& destination, const Json& message);

}  // namespace etl
