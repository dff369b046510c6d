#include "api/account_commands.hpp"

#include "api/gateway.hpp"
#include "api/secrets.hpp"
#include "base/json.hpp"

namespace etl {
namespace {

using Kind = ArgumentKind;

Json create_token(Gateway& gateway, const Json& arguments) {
  const std::string token = "etl_" + new_secret();
  Json request = arguments;
  request[kHashMember] = digest_of(token);
  Json account = gateway.forward("token create", request);
  account["token"] = token;
  return account;
}

CommandHandler with_password_hashed(const char* command) {
  return [command](Gateway& gateway, const Json& arguments) {
    Json request = arguments;
    request[kHashMember] = hash_password(arguments["password"]);
    request["password"] = "";
    return gateway.forward(command, request);
  };
}

CommandHandler listing(const char* kind) {
  return [kind](Gateway& gateway, const Json& /*arguments*/) { return gateway.reports().accounts(kind); };
}

}  // namespace

std::vector<OperatorCommand> account_commands() {
  const Argument name{"name", Kind::Text, "Its name, as the audit trail will show it", true, true};
  const Argument role{"role", Kind::Text, "viewer, operator or admin", true};
  const Argument system{"system", Kind::List, "Limit it to this system; may be repeated"};
  const Argument expires{"expires", Kind::Text, "How long it is good for, such as 90d (default: for ever)"};
  const Argument password{"password", Kind::Secret, "The password", true};
  const Argument reason{"reason", Kind::Text, "Why, for the audit trail"};
  const auto admins = [](CommandSpec spec, Place place, CommandHandler run = {}) {
    return OperatorCommand{std::move(spec), Role::Admin, place, Scope::AllSystems, std::move(run)};
  };
  return {
      admins({"token create", "Make a token, which is shown only this once", {name, role, system, expires, reason}},
             Place::Master, create_token),
      admins({"token list", "List the tokens", {}}, Place::Store, listing("token")),
      admins({"token revoke", "End a token at once", {name, reason}}, Place::Master),
      admins({"user add", "Add a user of the console", {name, role, system, expires, password, reason}}, Place::Master,
             with_password_hashed("user add")),
      admins({"user list", "List the users of the console", {}}, Place::Store, listing("user")),
      admins({"user password", "Set a user's password, and end their sessions", {name, password, reason}},
             Place::Master, with_password_hashed("user password")),
      admins({"user remove", "Remove a user, and end their sessions", {name, reason}}, Place::Master),
  };
}

}  // namespace etl
