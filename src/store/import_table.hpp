#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/time.hpp"
#include "store/database.hpp"

namespace etl {

// When the repository was imported in the state that has this fingerprint, if it was.
std::optional<Instant> time_of_import(const Database& store, const std::string& fingerprint);
// Throws if importing these jobs would replace a job's past, or remove a job.
void require_room_for_import(const Database& store, const std::set<std::string>& systems,
                             const std::set<std::string>& jobs);

}  // namespace etl
