// Tokens, users, sign-in codes and acknowledgements.

#include <algorithm>

#include "api/account_commands.hpp"
#include "base/text.hpp"
#include "master/requests.hpp"

namespace etl {
namespace {

constexpr Millis kCodeLifetime = 15 * kMinute;

bool has_account(const Request& request, std::string_view kind) {
  return request.site.store->number("SELECT count(*) FROM accounts WHERE kind = ? AND name = ?", kind,
                                    request.text("name")) > 0;
}

void require_account(const Request& request, std::string_view kind) {
  if (!has_account(request, kind)) throw NotFound(fmt::format("there is no {} {}", kind, request.text("name")));
}

std::string hash_in(const Request& request) { return request.arguments.at(kHashMember); }

Json add_account(const Request& request, std::string_view kind) {
  constexpr std::size_t kLongestName = 64;
  const std::string name = request.text("name");
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c == 127; };
  if (name.empty() || name.size() > kLongestName || std::ranges::any_of(name, is_odd))
    throw UsageError(fmt::format("a name has from 1 to {} characters, and no spaces", kLongestName));
  const Grant grant = Grant::of(request.text("role"), request.arguments.value("system", std::vector<std::string>{}));
  const Instant now = request.site.world().now;
  std::optional<Instant> expires;
  if (request.arguments.contains("expires")) {
    const auto lifetime = parse_duration(request.text("expires"));
    if (!lifetime) throw UsageError("--expires takes a length of time such as 12h or 90d");
    expires = now + *lifetime;
  }
  if (has_account(request, kind)) fail("there is a {} {} already", kind, name);
  request.site.store->write("INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", kind, name, role_name(grant.role),
                            dump_json(grant.systems), hash_in(request), now, request.actor, expires);
  return {{"name", name}, {"role", role_name(grant.role)}, {"systems", grant.systems}};
}

Json remove_account(const Request& request, std::string_view kind) {
  require_account(request, kind);
  request.site.store->write("DELETE FROM accounts WHERE kind = ? AND name = ?", kind, request.text("name"));
  return {{"name", request.text("name")}};
}

Json set_password(const Request& request) {
  require_account(request, "user");
  request.site.store->write("UPDATE accounts SET hash = ? WHERE kind = 'user' AND name = ?", hash_in(request),
                            request.text("name"));
  return {{"name", request.text("name")}};
}

Json issue_code(const Request& request) {
  const std::string hash = hash_in(request);
  const Instant now = request.site.world().now;
  request.site.store->write("DELETE FROM sign_in_codes WHERE expires <= ? OR hash = ?", now, hash);
  request.site.store->write("INSERT INTO sign_in_codes VALUES (?, ?, ?)", hash, request.actor, now + kCodeLifetime);
  return nullptr;
}

// Returns the name of whoever asked for the code, or null.
Json redeem_code(const Request& request) {
  const std::string hash = hash_in(request);
  Json name;
  if (Query row = request.site.store->query("SELECT name FROM sign_in_codes WHERE hash = ? AND expires > ?", hash,
                                            request.site.world().now);
      row.next()) {
    name = row.text(0);
  }
  if (!name.is_null()) request.site.store->write("DELETE FROM sign_in_codes WHERE hash = ?", hash);
  return name;
}

Json record_sign_in(const Request& request) {
  request.site.record_audit(request.arguments.at("caller"), "sign in", Json::object(), "");
  return nullptr;
}

Json acknowledge(const Request& request) {
  const Json ids = request.arguments.value("ids", Json::array());
  if (ids.empty() == !request.arguments.contains("through")) throw UsageError("give the events' numbers, or --through");
  Database& store = *request.site.store;
  const std::string select = fmt::format(
      "SELECT e.id FROM events e LEFT JOIN jobs j ON j.id = e.job_id WHERE e.severity != 'info' AND "
      "e.acknowledged IS NULL AND {} AND ",
      visible_systems(request.caller, "j.system"));
  std::vector<std::int64_t> open;
  for (Query row = ids.empty() ? store.query(select + "e.id <= ?", request.arguments["through"].get<std::int64_t>())
                               : store.query(select + "e.id IN (SELECT value FROM json_each(?))", dump_json(ids));
       row.next();) {
    open.push_back(row.integer(0));
  }
  for (const std::int64_t id : open) {
    store.write("UPDATE events SET acknowledged = ?, acknowledged_by = ? WHERE id = ?", request.site.world().now,
                request.actor, id);
  }
  return {{"acknowledged", open.size()}};
}

}  // namespace

std::map<std::string, RequestHandler> account_handlers() {
  return {{"token create", [](const Request& request) { return add_account(request, "token"); }},
          {"token revoke", [](const Request& request) { return remove_account(request, "token"); }},
          {"user add", [](const Request& request) { return add_account(request, "user"); }},
          {"user remove", [](const Request& request) { return remove_account(request, "user"); }},
          {"user password", set_password},
          {"ack", acknowledge},
          {"access.issue_code", issue_code},
          {"access.redeem_code", redeem_code},
          {"access.signed_in", record_sign_in}};
}

}  // namespace etl
