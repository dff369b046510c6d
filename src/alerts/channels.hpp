#pragma once

#include "base/json_fwd.hpp"
#include "home/alert_settings.hpp"
#include "home/home.hpp"
#include "home/lineage_settings.hpp"

namespace etl {

// Returns once the receiver has taken the message (message.hpp), and throws the cause if it has not.
void deliver(const Home& home, const AlertSettings& settings, const Destination& destination, const Json& message);
void deliver_lineage(const LineageSettings& receiver, const AlertSettings& settings, const Json& event);

}  // namespace etl
