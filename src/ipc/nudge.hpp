#pragma once

#include <csignal>

namespace etl {

// The master's hint to etlrecv that a correction need wait no longer. A process that does not expect it ignores it.
inline constexpr int kNudgeSignal = SIGURG;

}  // namespace etl
