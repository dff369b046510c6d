#pragma once

// What the HTTP port serves besides commands. They block.

#include "agent/desk.hpp"
#include "net/http.hpp"

namespace etl {

// From <prefix>/share/etlauto/console.
HttpResponse console_file(const HttpRequest& request);
HttpResponse health(const Desk& desk);
// Prometheus's text format, with the caller's systems only.
HttpResponse metrics(const Desk& desk, Gateway& gateway, const std::map<std::string, int>& connections);
Json openapi_description();

}  // namespace etl
