#pragma once

// What scripts expect of Teradata itself, on any database.

#include <optional>

#include "warehouse/connection.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {

inline constexpr int kWarningCode = 4;
inline constexpr int kUserErrorCode = 8;
inline constexpr int kFatalCode = 12;

inline constexpr int kDuplicateKey = 2801;
inline constexpr int kAlreadyExists = 3803;
inline constexpr int kNoSuchObject = 3807;
inline constexpr int kOtherFailure = 9999;

// A statement that failed, and left its session fit for the next.
struct Failure {
  int code = 0;  // Teradata's number for it
  std::string message;
};

// Runs `work`. Whatever else goes wrong, such as a lost connection or a cancellation, is thrown on.
std::optional<Failure> failure_of(const std::function<void()>& work);
// Ends the work of `failure_of` with this failure.
[[noreturn]] void throw_failure(int code, const std::string& message);
// By the words of SQLite, PostgreSQL, MariaDB and Teradata.
bool speaks_of_duplicate_key(std::string_view message);

// Carries out DATABASE name, which is a command of the session more than it is SQL.
void use_database(Connection& connection, std::string_view statement);

}  // namespace etl::data
