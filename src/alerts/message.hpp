#pragma once

#include <string>

#include "base/json_fwd.hpp"

namespace etl {

// Makes one message of one or more alerts, each {id, at, kind, job, date, message}:
// {id, subject, text, alerts}. The same alerts give the same id, by which a receiver can tell a repeat.
Json compose_message(const Json& alerts, const std::string& home_id);

}  // namespace etl
