#include "bteq/teradata_ways.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/sql_state.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

constexpr int kNoSuchDatabase = 3802;

struct NumberedError : Error {
  NumberedError(int code, const std::string& message) : Error(message), code(code) {}
  int code;
};

struct Sign {
  std::string_view state;  // the start of an SQLSTATE
  std::string_view words;  // or part of the message, as SQLite has no states
  int code;
};

constexpr std::array kSigns{Sign{"42P01", "no such table", kNoSuchObject},
                            Sign{"42S02", "no such view", kNoSuchObject},
                            Sign{"42704", "no such index", kNoSuchObject},
                            Sign{"S0002", "", kNoSuchObject},
                            Sign{"42P07", "already exists", kAlreadyExists},
                            Sign{"42S01", "", kAlreadyExists},
                            Sign{"3F000", "unknown database", kNoSuchDatabase},
                            Sign{"42703", "no such column", 5628},
                            Sign{"42S22", "has no column named", 5628},
                            Sign{"42501", "command denied", 3523},
                            Sign{"23502", "not null constraint", 3604},
                            Sign{"23514", "check constraint", 5317},
                            Sign{"23503", "foreign key constraint", 2700},
                            Sign{"22012", "", 2618},
                            Sign{"22003", "", 2616},
                            Sign{"22007", "", 2665},
                            Sign{"22008", "", 2665},
                            Sign{"22P02", "", 2620},
                            Sign{"40", "", 2631},
                            Sign{"42601", "syntax", 3706}};

int code_for(std::string_view state, const std::string& message) {
  if (state.starts_with("23") && speaks_of_duplicate_key(message)) return kDuplicateKey;
  for (const Sign& sign : kSigns) {
    if (state.starts_with(sign.state)) return sign.code;
  }
  const std::string words = to_lower(message);
  for (const Sign& sign : kSigns) {
    if (!sign.words.empty() && words.find(sign.words) != std::string::npos) return sign.code;
  }
  return kOtherFailure;
}

}  // namespace

bool speaks_of_duplicate_key(std::string_view message) {
  const std::string words = to_lower(message);
  return std::ranges::any_of(std::array{"duplicate key", "unique constraint", "duplicate entry", "duplicate unique"},
                             [&](const char* sign) { return words.find(sign) != std::string::npos; });
}

void throw_failure(int code, const std::string& message) { throw NumberedError(code, message); }

std::optional<Failure> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const NumberedError& error) {
    return Failure{error.code, error.what()};
  } catch (const Error& error) {
    const SqlState* state = sql_state_of(error);
    if (state == nullptr || state->means_lost_session() || is_cancelled()) throw;
    return Failure{code_for(state->code, error.what()), error.what()};
  }
}

void use_database(Connection& connection, std::string_view statement) {
  const std::string_view dialect = connection.dialect().name;
  const std::string_view name = trim(statement.substr(std::string_view("DATABASE").size()));
  if (dialect == "sqlite") return;
  if (name.empty()) throw_failure(kNoSuchDatabase, "DATABASE names none");
  if (dialect == "postgresql") {
    const std::string schema = connection.literal(table_sql(connection, name));
    if (!connection.value(fmt::format("SELECT to_regnamespace({})", schema)))
      throw_failure(kNoSuchDatabase, fmt::format("there is no schema {}", name));
    connection.execute("SET search_path TO " + table_sql(connection, name));
  } else {
    connection.execute(dialect == "mariadb" ? "USE " + table_sql(connection, name) : std::string(statement));
  }
}

}  // namespace etl::data
