#include "agent/doorkeeper.hpp"

#include "api/account_commands.hpp"
#include "api/secrets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "ipc/master_client.hpp"

namespace etl {
namespace {

constexpr int kMostFailuresForName = 5;
constexpr int kMostFailuresForAddress = 30;
constexpr Millis kFailuresRemembered = kMinute;
constexpr Millis kPatienceWithMaster = 5 * kSecond;
constexpr std::size_t kLongestName = 64;

struct Account {
  Caller caller;
  std::string hash;
};

std::optional<Account> find_account(const Database& store, std::string_view kind, std::string_view column,
                                    const std::string& value, const std::string& via) {
  Query row = store.query(fmt::format("SELECT name, role, systems, hash FROM accounts WHERE kind = ? AND {} = ? AND "
                                      "(expires IS NULL OR expires > ?)",
                                      column),
                          kind, value, wall_clock());
  if (!row.next()) return std::nullopt;
  return Account{{Grant::of(row.text(1), Json::parse(row.text(2))), row.text(0), via}, row.text(3)};
}

std::string console_at(const Peer& peer) { return "console from " + peer.address; }
Caller link_holder(const std::string& name, const Peer& peer) {
  return {{Role::Admin}, name, "console link from " + peer.address};
}

void require_privacy(const Peer& peer, std::string_view secret) {
  if (!peer.may_send_secrets())
    throw Unauthenticated(fmt::format("a {} is not accepted in clear from another host; use TLS", secret));
}

}  // namespace

std::optional<Caller> Doorkeeper::by_address(const Peer& peer) const {
  for (const TrustedClients& entry : settings_.trusted) {
    if (entry.addresses.contains(peer.address)) return Caller{entry.grant, peer.address, "listed address"};
  }
  return std::nullopt;
}

Caller Doorkeeper::by_token(const Database& store, const std::string& token, const Peer& peer) {
  require_privacy(peer, "token");
  const auto account = find_account(store, "token", "hash", digest_of(token), "token from " + peer.address);
  if (!account) throw Unauthenticated("the token is unknown, revoked or expired");
  return account->caller;
}

Caller Doorkeeper::by_session(const Database& store, const std::string& session, const Peer& peer) {
  require_privacy(peer, "session");
  Session found;
  {
    const std::lock_guard lock(mutex_);
    if (const auto entry = sessions_.find(digest_of(session)); entry != sessions_.end()) found = entry->second;
  }
  if (found.ends > steady_clock()) {
    if (found.password_hash.empty()) return link_holder(found.name, peer);
    const auto account = find_account(store, "user", "name", found.name, console_at(peer));
    if (account && account->hash == found.password_hash) return account->caller;
  }
  throw Unauthenticated("the session has ended; sign in again");
}

std::string Doorkeeper::sign_in(const Database& store, const std::string& name, const std::string& password,
                                const Peer& peer) {
  require_privacy(peer, "password");
  check_failures(name, peer);
  const auto account = find_account(store, "user", "name", name, console_at(peer));
  if (!password_matches(password, account ? account->hash : ""))
    turn_away(name, peer, "the name or the password is wrong");
  return open_session(account->caller, account->hash);
}

std::string Doorkeeper::redeem(const std::string& code, const Peer& peer) {
  require_privacy(peer, "code");
  check_failures("", peer);
  const Json name = ask_master_for(nullptr, home_, "access.redeem_code", {{kHashMember, digest_of(code)}});
  if (name.is_null()) turn_away("", peer, "the link has been used or has expired; `etlctl console` prints a new one");
  return open_session(link_holder(name, peer), "");
}

void Doorkeeper::sign_out(const std::string& session) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(digest_of(session));
}

std::string Doorkeeper::open_session(const Caller& caller, const std::string& password_hash) {
  log_info("{} signed in ({})", caller.name, caller.via);
  try {
    MasterClient(home_).exchange(request_line("access.signed_in", {{"caller", caller}}), kPatienceWithMaster);
  } catch (const MasterUnavailable&) {
    // Operators must be able to look when the master is down. They can change nothing without it.
    log_warning("the audit trail may lack that {} signed in, as etlmaster does not answer", caller.name);
  }
  std::string secret = new_secret();
  const std::lock_guard lock(mutex_);
  std::erase_if(sessions_, [](const auto& entry) { return entry.second.ends <= steady_clock(); });
  sessions_[digest_of(secret)] = {caller.name, password_hash, steady_clock() + kSessionLifetime};
  return secret;
}

void Doorkeeper::check_failures(const std::string& name, const Peer& peer) {
  const std::lock_guard lock(mutex_);
  std::erase_if(failures_, [](const auto& entry) { return entry.second.forgotten <= steady_clock(); });
  if (failures_[peer.address].count >= kMostFailuresForAddress ||
      failures_[peer.address + " " + name.substr(0, kLongestName)].count >= kMostFailuresForName) {
    throw TooManyFailures("too many attempts to sign in have failed; try again in a minute");
  }
}

void Doorkeeper::turn_away(const std::string& name, const Peer& peer, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  for (const std::string& key : {peer.address, peer.address + " " + name.substr(0, kLongestName)})
    failures_[key] = {failures_[key].count + 1, steady_clock() + kFailuresRemembered};
  throw Unauthenticated(cause);
}

}  // namespace etl
