#include "api/caller.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

bool is_member(uid_t user, const std::string& group_name) {
  const group* wanted = ::getgrnam(group_name.c_str());
  const passwd* entry = ::getpwuid(user);
  if (wanted == nullptr || entry == nullptr) return false;
  const gid_t id = wanted->gr_gid;
  int count = 65536;
  std::vector<gid_t> groups(count);
  ::getgrouplist(entry->pw_name, entry->pw_gid, groups.data(), &count);
  groups.resize(count);
  return std::ranges::count(groups, id) > 0;
}

}  // namespace

void Caller::require_system(std::string_view system) const {
  if (sees(system)) return;
  throw Forbidden(fmt::format("{} is limited to {}, and this concerns {}", name, join(systems, ", "),
                              system.empty() ? "no system" : system));
}

// Grant::of lets no quote into a name.
std::string visible_systems(const Grant& grant, std::string_view column) {
  return grant.limited() ? fmt::format("{} IN ('{}')", column, join(grant.systems, "', '")) : "1";
}

void to_json(Json& json, const Caller& caller) {
  json = {{"name", caller.name}, {"role", role_name(caller.role)}, {"systems", caller.systems}, {"via", caller.via}};
}

void from_json(const Json& json, Caller& caller) {
  caller = {Grant::of(json.at("role").get<std::string>(), json.at("systems")), json.at("name"), json.at("via")};
}

bool owns_home(const Home& home, uid_t user) {
  struct stat folder{};
  return user == 0 || (::stat(home.store_file().parent_path().c_str(), &folder) == 0 && folder.st_uid == user);
}

Caller home_owner(uid_t user) { return {{Role::Admin}, user_name(user)}; }

Caller local_caller(const Home& home, const NetworkSettings& settings, uid_t user) {
  if (owns_home(home, user)) return home_owner(user);
  const std::string name = user_name(user);
  for (const LocalGrant& entry : settings.local) {
    if (entry.user.empty() ? is_member(user, entry.group) : entry.user == name) return {entry.grant, name};
  }
  throw Forbidden(
      fmt::format(R"({} has no role in this home; its owner can give one under "access" in etc/etl.json)", name));
}

}  // namespace etl
