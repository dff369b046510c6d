#include "agent/desk.hpp"

#include <algorithm>

#include "api/commands.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

template <typename Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

int status_of(const std::exception& error) {
  if (is<UsageError>(error) || is<Json::exception>(error)) return 400;
  if (is<Unauthenticated>(error)) return 401;
  if (is<Forbidden>(error)) return 403;
  if (is<NotFound>(error)) return 404;
  if (is<TooManyFailures>(error) || is<TooManyRequests>(error)) return 429;
  if (is<MasterUnavailable>(error) || is<StoreError>(error)) return 503;
  return is<Error>(error) ? 409 : 500;
}

}  // namespace

Desk::Desk(EventLoop& loop, const Home& home_folder, const Settings& home_settings)
    : home(home_folder),
      settings(home_settings),
      doorkeeper(home, *settings.network),
      readers(loop, 16),
      forwarders(loop, 16),
      password_checker(loop, 1),
      rate_(settings.network->max_rate) {}

Workers& Desk::workers_for(std::string_view command) {
  const OperatorCommand* found = find_command(command);
  return found == nullptr || found->place == Place::Store ? readers : forwarders;
}

std::unique_ptr<Database> Desk::open_store() const {
  try {
    return open_store_for_reading(home.store_file());
  } catch (const Error& error) {
    throw StoreError(error.what());
  }
}

Gateway Desk::gateway(const Caller& caller, std::unique_ptr<Database> store) {
  rate_.count(caller);
  return {home, settings, caller, std::move(store)};
}

Refusal Desk::refuse(const std::exception& error, const Peer& peer) {
  Refusal refusal{status_of(error), error.what()};
  if (refusal.status == 500) log_warning("a request from {} failed: {}", peer.address, escape_bytes(refusal.text));
  if (refusal.status != 401 && refusal.status != 403 && refusal.status != 429) return refusal;
  ++denials;
  // A line a second, in bursts of up to a minute's worth, so that strangers cannot fill the disk.
  const Millis credit = std::max(log_credit_.load(), steady_clock() - kMinute) + kSecond;
  if (credit <= steady_clock()) {
    log_credit_ = credit;
    log_info("denied {}: {}", peer.address, escape_bytes(refusal.text.substr(0, 300)));
  }
  return refusal;
}

Json parse_arguments(std::string_view text) {
  try {
    return trim(text).empty() ? Json::object() : parse_user_json(text, "the arguments");
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace etl
