// An attempt on a node that was cut off may live on after the master has given it up. Within a generation the ledger's
// key keeps it from doubling a step, but a rerun or a later date has another key. So a job that has been on the cluster
// has one more row, its fence, which names the one attempt that may commit:
//
//   - An attempt writes its name there before it reads anything, by compare-and-swap, and only if it still has its
//     lease after reading the old name. The lease goes before a successor starts, so the name never goes back.
//   - Its transaction ends by updating that row where the name is its own. The row's lock then orders the commit
//     before the successor's swap, or the update finds no row.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "host/ledger.hpp"
#include "step/lease.hpp"

namespace etl::data {
namespace {

// The session of a dead node keeps its locks until TCP gives up, which takes hours. Where the database allows it, a
// transaction is marked with its attempt, so that the successor can end it.
struct SessionRules {
  std::string_view dialect;
  std::string_view mark;
  std::string_view find;
  std::string_view end;
};

constexpr std::array kSessionRules{
    SessionRules{"postgresql", "SELECT pg_advisory_xact_lock_shared({})",
                 "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 "
                 "AND (classid::bigint << 32 | objid::bigint) = {}",
                 "SELECT pg_terminate_backend({})"},
    SessionRules{"mariadb", "SELECT GET_LOCK('etl_{}', 0)", "SELECT IS_USED_LOCK('etl_{}')", "KILL {}"}};

const SessionRules* session_rules(const Connection& connection) {
  const auto* found = std::ranges::find(kSessionRules, connection.dialect().name, &SessionRules::dialect);
  return found == kSessionRules.end() ? nullptr : found;
}

std::uint64_t mark_of(const std::string& attempt) { return XXH3_64bits(attempt.data(), attempt.size()) >> 1; }

void end_sessions_of(Connection& connection, const std::string& attempt) {
  const SessionRules* rules = session_rules(connection);
  if (rules == nullptr) return;
  try {
    for (const Row& row : connection.rows(fmt::format(fmt::runtime(rules->find), mark_of(attempt)))) {
      if (!row[0]) continue;
      connection.execute(fmt::format(fmt::runtime(rules->end), *row[0]));
      if (connection.on_notice)
        connection.on_notice("ended session " + *row[0] + ", which an earlier attempt left open");
    }
  } catch (const Error& error) {
    // The fence holds all the same; the step may have to wait for that session's locks.
    if (connection.on_notice)
      connection.on_notice(fmt::format("cannot end an earlier attempt's session: {}", error.what()));
  }
}

}  // namespace

std::string Ledger::this_fence() {
  return fmt::format(
      "home_id = {} AND job = {} AND tx_date = '0000-00-00' AND delivery = '-' AND step = 0 AND generation = 0",
      connection_.literal(key_.home), connection_.literal(key_.job));
}

void Ledger::require_lease() const { etl::require_lease(lease_); }

void Ledger::raise_fence() {
  if (fence_.empty()) return;
  const auto read_holder = [&] {
    return connection_.value("SELECT delivered FROM " + table_ + " WHERE " + this_fence());
  };
  for (Value holder = read_holder(); holder != fence_; holder = read_holder()) {
    require_lease();
    if (holder) {
      end_sessions_of(connection_, *holder);
      connection_.execute(fmt::format("UPDATE {} SET delivered = {}, attempts = 0 WHERE {} AND delivered = {}", table_,
                                      connection_.literal(fence_), this_fence(), connection_.literal(*holder)));
      continue;
    }
    try {
      connection_.execute(fmt::format(
          "INSERT INTO {} (home_id, job, tx_date, delivery, step, generation, state, attempts, delivered) "
          "VALUES ({}, {}, '0000-00-00', '-', 0, 0, 'fence', 0, {})",
          table_, connection_.literal(key_.home), connection_.literal(key_.job), connection_.literal(fence_)));
    } catch (const RefusedError& error) {
      if (!read_holder()) fail("cannot write to etl_ledger: {}", error.what());
    }
  }
}

void Ledger::mark_session() {
  const SessionRules* rules = lease_.empty() ? nullptr : session_rules(connection_);
  if (rules != nullptr) connection_.execute(fmt::format(fmt::runtime(rules->mark), mark_of(fence_)));
}

void Ledger::pass_fence() {
  if (fence_.empty()) return;
  require_lease();
  if (connection_.execute(fmt::format("UPDATE {} SET attempts = attempts + 1 WHERE {} AND delivered = {}", table_,
                                      this_fence(), connection_.literal(fence_))) != 1) {
    fail_superseded();
  }
}

}  // namespace etl::data
