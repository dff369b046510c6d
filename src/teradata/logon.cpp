#include <cstdlib>

#include "base/text.hpp"
#include "teradata/tool.hpp"
#include "warehouse/data_source.hpp"

namespace etl::data {
namespace {

std::string choose_connection(const Settings& settings, const Logon& logon) {
  if (const char* given = std::getenv("ETL_CONNECTION"); given != nullptr && *given != '\0') return given;
  std::vector<std::string> with_user;
  for (const auto& [name, connection] : settings.connections) {
    if (to_lower(name) == to_lower(logon.system)) return name;
    if (!logon.user.empty() && to_lower(connection.user) == to_lower(logon.user)) with_user.push_back(name);
  }
  if (with_user.empty() || std::ranges::count(with_user, kDefaultConnection) > 0) return kDefaultConnection;
  if (with_user.size() > 1) {
    fail("the connections {} all have the user {}; log on as CONNECTION/{}, or set ETL_CONNECTION",
         join(with_user, " and "), logon.user, logon.user);
  }
  return with_user[0];
}

// The logon fills in only what the connection leaves open.
ConnectionSettings with_account(ConnectionSettings settings, const Logon& logon) {
  if (settings.embedded()) return settings;
  DataSource source(settings);
  const std::string user = source.find({"UID", "Username", "User"});
  if (user.empty() && !logon.user.empty()) source.set("UID", logon.user);
  const bool same_user = user.empty() || to_lower(user) == to_lower(logon.user);
  if (same_user && source.find({"PWD", "Password"}).empty() && !logon.password.empty())
    source.set("PWD", logon.password);
  settings.odbc = source.connection_string();
  return settings;
}

}  // namespace

std::unique_ptr<Connection> Tool::log_on(const Logon& logon) {
  connection_name = choose_connection(settings, logon);
  const ConnectionSettings& chosen = settings.connection(connection_name);
  out.line(" *** Using the connection {}{}.", connection_name, chosen.user.empty() ? "" : ", as " + chosen.user);
  auto opened = connect(with_account(chosen, logon));
  opened->on_notice = [this](std::string_view notice) { out.line(" *** {}", notice); };
  return opened;
}

Connection& Tool::session() const {
  if (!connection) fail("there has been no LOGON");
  return *connection;
}

}  // namespace etl::data
