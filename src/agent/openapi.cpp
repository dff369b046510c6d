#include <algorithm>

#include "agent/pages.hpp"
#include "api/commands.hpp"
#include "base/json.hpp"
#include "version.hpp"

namespace etl {
namespace {

// All that does not come from the table of commands.
constexpr const char* kFrame = R"({
  "openapi": "3.1.0",
  "info": {"title": "etlauto", "description": "The commands of etlctl. A result is what etlctl prints with --json."},
  "security": [{"token": []}],
  "components": {
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From `etlctl token create`"}},
    "responses": {
      "Result": {"description": "The result", "content": {"application/json": {"schema": {}}}},
      "Error": {
        "description": "400 malformed, 401 no valid token, 403 not allowed, 404 no such thing, 409 refused by the rules, 413 too large, 429 too many requests or failures, 503 the master or the store is unavailable",
        "content": {"application/json": {"schema":
          {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}}}}}}},
  "paths": {
    "/healthz": {"get": {"summary": "200 if every daemon is ready and the store can be read, else 503", "security": []}},
    "/metrics": {"get": {"summary": "Metrics for Prometheus",
      "responses": {"200": {"description": "The text format", "content": {"text/plain": {}}}}}},
    "/api/openapi.json": {"get": {"summary": "This description"}},
    "/api/changes": {"get": {"summary": "Wait up to 25 s until the store's version differs from the one given",
      "parameters": [{"name": "since", "in": "query", "schema": {"type": "integer"}}]}},
    "/api/session": {
      "get": {"summary": "Tell who is calling"},
      "delete": {"summary": "Sign out", "security": []},
      "post": {"summary": "Sign in with a name and a password, or a one-time code, and get a cookie", "security": [],
        "requestBody": {"content": {"application/json": {"schema": {"type": "object", "properties":
          {"name": {"type": "string"}, "password": {"type": "string"}, "code": {"type": "string"}}}}}}}}}})";

Json schema_of(const Argument& argument) {
  static const std::map<ArgumentKind, const char*> kSchemas{
      {ArgumentKind::Text, R"({"type": "string"})"},
      {ArgumentKind::List, R"({"type": "array", "items": {"type": "string"}})"},
      {ArgumentKind::Flag, R"({"type": "boolean"})"},
      {ArgumentKind::Integer, R"({"type": "integer"})"},
      {ArgumentKind::Integers, R"({"type": "array", "items": {"type": "integer"}})"},
      {ArgumentKind::Number, R"({"type": "number"})"},
      {ArgumentKind::Date, R"({"type": "string", "format": "date"})"},
      {ArgumentKind::Document, "{}"},
      {ArgumentKind::Secret, R"({"type": "string", "format": "password"})"}};
  Json schema = Json::parse(kSchemas.at(argument.kind));
  schema["description"] = argument.help;
  return schema;
}

std::string with_separator(std::string name, char separator) {
  std::ranges::replace(name, ' ', separator);
  return name;
}

Json operations_of(const OperatorCommand& command) {
  const std::string id = with_separator(command.spec.name, '_');
  Json body{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
  Json parameters = Json::array();
  for (const Argument& argument : command.spec.arguments) {
    body["properties"][argument.name] = schema_of(argument);
    if (argument.required) body["required"].push_back(argument.name);
    parameters.push_back(
        {{"name", argument.name}, {"in", "query"}, {"required", argument.required}, {"schema", schema_of(argument)}});
  }
  Json operations;
  Json& post = operations["post"] = {{"operationId", id},
                                     {"summary", command.spec.summary},
                                     {"x-role", role_name(command.role)},
                                     {"x-by-system", command.scope == Scope::BySystem}};
  if (command.role == Role::Viewer)
    (operations["get"] = post).update({{"operationId", "get_" + id}, {"parameters", parameters}});
  post["requestBody"]["content"]["application/json"]["schema"] = body;
  return operations;
}

}  // namespace

Json openapi_description() {
  Json description = Json::parse(kFrame);
  description["info"]["version"] = ETL_VERSION;
  for (const OperatorCommand& command : operator_commands())
    description["paths"]["/api/" + with_separator(command.spec.name, '/')] = operations_of(command);
  for (Json& path : description["paths"]) {
    for (Json& operation : path) {
      operation["responses"].emplace("200", Json{{"$ref", "#/components/responses/Result"}});
      operation["responses"]["default"]["$ref"] = "#/components/responses/Error";
    }
  }
  return description;
}

}  // namespace etl
