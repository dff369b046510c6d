#include "flow/databases.hpp"

#include <algorithm>
#include <utility>

#include "expression/expression.hpp"
#include "flow/session.hpp"
#include "host/step_context.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {

void Databases::define(const std::string& name, ConnectionSettings settings) { defined_[name] = std::move(settings); }

std::string Databases::resolve(const std::string& name) const {
  return name.empty() ? session_.step.connection_name() : name;
}

const ConnectionSettings& Databases::settings(const std::string& name) const {
  const auto found = defined_.find(name);
  if (found != defined_.end()) return found->second;
  if (session_.step.settings.connections.empty()) fail("a database needs a home, or --odbc");
  return session_.step.settings.connection(resolve(name));
}

Databases::Open& Databases::open(const std::string& name, const void* user) {
  if (session_.purpose == Purpose::Check) throw NotYetKnown("a check asks no database");
  Open& entry = open_[resolve(name)];
  if (entry.connection == nullptr && resolve(name) == resolve({})) entry.connection = session_.step.connection;
  if (entry.connection == nullptr) {
    entry.owned = data::connect(settings(name));
    entry.owned->on_notice = session_.step.reporter.log;
    entry.connection = entry.owned.get();
  }
  if (entry.release && (user == nullptr || entry.holder != user)) std::exchange(entry.release, nullptr)();
  return entry;
}

bool Databases::in_step_transaction(const Open& entry) const { return !entry.owned && !session_.step.left_transaction; }

data::Connection& Databases::reading(const std::string& name, const void* user) {
  Open& entry = open(name, user);
  if (!in_step_transaction(entry) && entry.transaction == Transaction::None) {
    entry.connection->begin_reading();
    entry.transaction = Transaction::Reading;
  }
  return *entry.connection;
}

data::Connection& Databases::writing(const std::string& name, const void* user) {
  if (session_.purpose == Purpose::Preview) fail("a preview cannot write to a database");
  Open& entry = open(name, user);
  if (!in_step_transaction(entry) && entry.transaction != Transaction::Writing) {
    if (entry.transaction == Transaction::Reading) entry.connection->commit();
    entry.connection->begin();
    entry.transaction = Transaction::Writing;
  }
  return *entry.connection;
}

void Databases::hold(const std::string& name, const void* user, std::function<void()> release) {
  Open& entry = open(name, user);
  entry.holder = user;
  entry.release = std::move(release);
}

void Databases::let_go(const void* user) {
  for (auto& [name, entry] : open_) {
    if (entry.holder == user) entry.release = nullptr;
  }
}

void Databases::release_all() {
  for (auto& [name, entry] : open_) {
    if (entry.release) std::exchange(entry.release, nullptr)();
  }
}

bool Databases::wrote_elsewhere() const {
  return std::ranges::any_of(open_, [](const auto& item) { return item.second.transaction == Transaction::Writing; });
}

void Databases::commit() {
  release_all();
  for (auto& [name, entry] : open_) {
    if (entry.transaction != Transaction::None) entry.connection->commit();
    entry.transaction = Transaction::None;
  }
}

void Databases::roll_back() {
  const data::Uninterrupted cleaning;
  for (auto& [name, entry] : open_) {
    entry.release = nullptr;
    try {
      if (std::exchange(entry.transaction, Transaction::None) != Transaction::None) entry.connection->rollback();
    } catch (const Error& error) {
      // The server rolls back for a lost connection. The next flow of the session gets a new one.
      session_.step.log("cannot roll back on {}: {}", name, error.what());
      entry = {};
    }
  }
}

}  // namespace etl::flow
