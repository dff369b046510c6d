#pragma once

#include <memory>
#include <span>
#include <string>

#include "store/database.hpp"

namespace etl {

// Script N takes the store from format N to N + 1. A released script never changes; a new one is appended.
std::span<const char* const> store_migrations();

// The parts of format 2, each in a file of its own.
extern const char* const kAttemptRecords;
extern const char* const kLegacyViews;
extern const char* const kLineageTables;

// Creates the store or brings it up to date, in one transaction. One from a newer release is refused untouched.
// Only the holder of the master's lock may call this.
std::unique_ptr<Database> open_store_for_writing(const fs::path& file,
                                                 std::span<const char* const> migrations = store_migrations());
std::unique_ptr<Database> open_store_for_reading(const fs::path& file);

// Tells this home's ledger rows from those of others that share a warehouse.
std::string read_home_id(const Database& store);

}  // namespace etl
