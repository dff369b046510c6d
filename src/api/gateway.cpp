#include "api/gateway.hpp"

#include <unistd.h>

#include "api/commands.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "home/owner.hpp"
#include "ipc/master_client.hpp"
#include "store/schema.hpp"

namespace etl {

Gateway::Gateway(Home home) : home_(std::move(home)) {
  const uid_t user = ::geteuid();
  caller_ = owns_home(home_, user) ? home_owner(user) : local_caller(home_, *settings().network, user);
}

Gateway::Gateway(Home home, Settings settings, Caller caller, std::unique_ptr<Database> store)
    : home_(std::move(home)),
      settings_(std::move(settings)),
      caller_(std::move(caller)),
      on_behalf_(true),
      store_(std::move(store)) {}

const Settings& Gateway::settings() {
  if (!settings_) settings_ = Settings::load(home_);
  return *settings_;
}

const Reports& Gateway::reports() {
  if (!reports_) {
    reports_.emplace(store_ ? std::move(store_) : open_store_for_reading(home_.store_file()),
                     Zone::named(settings().timezone), caller_);
  }
  return *reports_;
}

Json Gateway::call(std::string_view command, Json arguments) {
  const OperatorCommand& found = command_named(command);
  authorise(found, caller_, arguments);
  Json checked = check_arguments(found.spec, std::move(arguments));
  // Root must not load the home's plugins, or leave scripts that its daemons cannot read.
  if (!on_behalf_ && found.run && found.place != Place::Store) act_as_owner(home_);
  return found.run ? found.run(*this, checked) : forward(found.spec.name, checked);
}

Json Gateway::forward(const std::string& command, const Json& arguments) const {
  if (on_behalf_) return ask_master_for(caller_, home_, command, arguments);
  // Others than the owner may not say who they are, and a master run by them would leave files that are theirs.
  if (!owns_home(home_, ::geteuid())) return ask_master(home_, command, arguments, false);
  return ask_master(home_, request_line(command, arguments, caller_), command_named(command).place == Place::Master);
}

void authorise(const OperatorCommand& command, const Caller& caller) {
  if (caller.role < command.role) {
    throw Forbidden(fmt::format("{} needs the role {}, and {} has the role {}", command.spec.name,
                                role_name(command.role), caller.name, role_name(caller.role)));
  }
  if (caller.limited() && command.scope == Scope::AllSystems) {
    throw Forbidden(fmt::format("{} concerns every system, and {} is limited to {}", command.spec.name, caller.name,
                                join(caller.systems, ", ")));
  }
}

void authorise(const OperatorCommand& command, const Caller& caller, const Json& arguments) {
  authorise(command, caller);
  check_argument_kinds(command.spec, arguments);
  for (const char* key : {"job", "system"}) {
    const auto named = arguments.find(key);
    if (named == arguments.end() || !named->is_string()) continue;
    const std::string name = to_upper(named->get<std::string>());
    if (!name.empty()) caller.require_system(name.substr(0, name.find('.')));
  }
}

}  // namespace etl
