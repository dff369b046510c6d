#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/port.hpp"

namespace etl {

struct HttpRequest {
  Peer peer;
  std::string method;
  std::string path;  // decoded
  std::vector<std::pair<std::string, std::string>> query;
  std::map<std::string, std::string> headers;  // by lower-case name
  std::string body;

  std::string header(const std::string& name) const;
  std::string cookie(const std::string& name) const;
};

struct HttpResponse {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;
  std::int64_t largest_body = 0;  // that the request may have, with the status 100
};

// {"error": text}
HttpResponse http_error(int status, const std::string& text);

// Both are called on the loop's thread, and call back on it.
class HttpHandler {
 public:
  using Request = std::shared_ptr<const HttpRequest>;
  using Respond = std::function<void(HttpResponse)>;

  virtual ~HttpHandler() = default;

  // Comes before a large body is read. Any status but 100 is the final answer.
  virtual void screen(Request head, Respond respond) = 0;
  virtual void handle(Request request, Respond respond) = 0;
};

// Speaks HTTP/1.1 until the connection ends.
void serve_http(std::shared_ptr<Connection> connection, const PortSettings& limits, HttpHandler& handler);

}  // namespace etl
