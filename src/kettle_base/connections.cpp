#include "base/text.hpp"
#include "home/kettle_settings.hpp"
#include "host/step_context.hpp"
#include "kettle_base/site.hpp"
#include "warehouse/data_source.hpp"

namespace etl::kettle {
namespace {

// The exact name, or else the one that differs only in case.
template <typename Map>
const typename Map::value_type* find_named(const Map& map, const std::string& name) {
  if (const auto exact = map.find(name); exact != map.end()) return &*exact;
  const typename Map::value_type* found = nullptr;
  for (const auto& each : map) {
    if (!same_name(each.first, name)) continue;
    if (found != nullptr) fail(R"(the connection "{}" could be "{}" or "{}")", name, found->first, each.first);
    found = &each;
  }
  return found;
}

Element definition_in(const Element& root, const std::string& name, const Variables& variables) {
  for (const Element& each : root.list("connection")) {
    if (same_name(variables.expand(each.word("name")), name)) return each;
  }
  return {};
}

Element find_definition(const Element& user, const std::string& name, const Variables& variables) {
  if (Element own = definition_in(user.root(), name, variables)) return own;
  const fs::path shared = kettle_folder() / "shared.xml";
  std::error_code problem;
  return fs::exists(shared, problem) ? definition_in(Element::load(shared), name, variables) : Element();
}

// JDBC options do not carry over to ODBC. One that would change where rows go or how they travel must not be dropped.
void refuse_driver_options(const Element& definition, const std::string& name) {
  for (const Element& attribute : definition.list("attributes/attribute")) {
    const std::string code = attribute.word("code");
    const std::string option = to_lower(code.substr(code.find('.') + 1));
    const std::string value = to_lower(attribute.word("attribute"));
    const bool ours = code.starts_with(fmt::format("EXTRA_OPTION_{}.", definition.word("type")));
    const bool matters = code == "SQL_CONNECT" || code == "PREFERRED_SCHEMA_NAME" ||
                         (ours && (option.find("ssl") != std::string::npos || option == "currentschema"));
    if (matters && !value.empty() && value != "false" && value != "disable")
      fail(R"(the connection "{}" has the option {}; define it under "connections" in etc/etl.json)", name, code);
  }
}

ConnectionSettings own_server(const Element& definition, const std::string& name, const Variables& variables) {
  const std::string type = to_upper(definition.word("type"));
  const std::string access = to_upper(definition.word("access", "Native"));
  const auto value = [&](std::string_view tag) { return variables.expand(definition.word(tag)); };
  data::DataSource source(ConnectionSettings{});
  if (access == "ODBC") {
    source.set("DSN", value("database"));
  } else if (access == "NATIVE" && (type == "POSTGRESQL" || type == "MYSQL" || type == "MARIADB")) {
    source.set("Driver", type == "POSTGRESQL" ? "PostgreSQL Unicode" : "MariaDB Unicode");
    source.set("Server", value("server"));
    source.set("Database", value("database"));
    if (parse_integer(value("port")).value_or(0) > 0) source.set("Port", value("port"));
  } else {
    fail(R"(the connection "{}" is to {} by {}; define it under "connections" in etc/etl.json, with an ODBC driver)",
         name, type, definition.word("access", "Native"));
  }
  refuse_driver_options(definition, name);
  if (const std::string password = reveal_password(definition.text("password"), variables); !password.empty())
    source.set("PWD", password);
  return {.name = name, .odbc = source.connection_string(), .user = value("username")};
}

}  // namespace

FoundConnection Site::connection(const Element& user, std::string_view name, const Variables& variables) const {
  const std::string wanted = variables.expand(trim(name));
  if (wanted.empty()) fail("no connection is chosen");
  if (const auto* renamed = find_named(settings().connections, wanted))
    return {renamed->second, true, context_.settings.connection(renamed->second)};
  if (const auto* ours = find_named(context_.settings.connections, wanted)) return {ours->first, true, ours->second};

  const Element definition = find_definition(user, wanted, variables);
  if (!definition) fail(R"(neither etc/etl.json nor {} defines the connection "{}")", user.file().native(), wanted);
  if (same_name(definition.word("type"), "SQLITE") && same_name(definition.word("access", "Native"), "Native"))
    return {wanted,
            false,
            {.name = wanted, .embedded_file = fs::absolute(path(variables.expand(definition.word("database"))))}};
  if (!context_.request.home.empty() && !settings().own_connections) {
    fail(R"(etc/etl.json has no connection "{0}". Define it under "connections", or map it to one with )"
         R"("kettle": {{"connections": {{"{0}": "warehouse"}}}}. To connect to the server that the file names, set )"
         R"("kettle": {{"own_connections": true}})",
         wanted);
  }
  return {wanted, false, own_server(definition, wanted, variables)};
}

}  // namespace etl::kettle
