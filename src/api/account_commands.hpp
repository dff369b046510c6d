#pragma once

#include <vector>

#include "api/commands.hpp"

namespace etl {

// The member that carries a secret's hash to the master. It is no argument, so no caller of the table can supply it.
inline constexpr const char* kHashMember = "_hash";

// Tokens and console users. Secrets are made and hashed in the caller's process; only hashes reach the master.
std::vector<OperatorCommand> account_commands();

}  // namespace etl
