#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/definitions.hpp"
#include "store/database.hpp"

namespace etl {

// Visits the definitions in force at a version, or now, by kind and name.
void read_definitions(const Database& store, std::optional<std::int64_t> version,
                      const std::function<void(Definition)>& visit);
std::optional<std::string> current_body(const Database& store, Definition::Kind kind, const std::string& name);

std::int64_t newest_version(const Database& store);
void add_version(Database& store, std::int64_t version, Instant at, const std::string& author, const std::string& note);
void retire_definition(Database& store, Definition::Kind kind, const std::string& name, std::int64_t version);
void add_definition(Database& store, const Definition& definition);

}  // namespace etl
