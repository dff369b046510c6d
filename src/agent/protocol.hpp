#pragma once

#include <memory>

#include "agent/desk.hpp"

namespace etl {

// ETL Automation's protocol: a greeting, perhaps AUTH, one command, its reply.
void serve_agent_protocol(std::shared_ptr<Connection> connection, Desk& desk);

}  // namespace etl
