#pragma once

#include <functional>
#include <map>
#include <string>

#include "agent/browser_guard.hpp"
#include "agent/change_feed.hpp"
#include "agent/desk.hpp"
#include "net/http.hpp"

namespace etl {

// All that the HTTP port serves: the API, sessions, health, metrics and the console's files.
class Web : public HttpHandler {
 public:
  // By port; called on any thread.
  using CountConnections = std::function<std::map<std::string, int>()>;

  Web(EventLoop& loop, Desk& desk, CountConnections count_connections);

  void screen(Request head, Respond respond) override;
  void handle(Request request, Respond respond) override;

 private:
  // What `work` throws becomes the response.
  void off_loop(Workers& workers, const Request& request, Respond respond, std::function<HttpResponse()> work);
  Gateway authenticate(const HttpRequest& request);
  HttpResponse route(const HttpRequest& request);
  HttpResponse sign_in(const HttpRequest& request);
  HttpResponse sign_out(const HttpRequest& request);
  void await_change(const Request& request, const Respond& respond);

  Desk& desk_;
  BrowserGuard guard_;
  ChangeFeed changes_;
  CountConnections count_connections_;
};

}  // namespace etl
