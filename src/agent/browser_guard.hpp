#pragma once

#include <set>
#include <string>

#include "home/network_settings.hpp"
#include "net/http.hpp"

namespace etl {

// Keeps other sites' pages from using a browser against the console. Both checks throw Forbidden.
class BrowserGuard {
 public:
  explicit BrowserGuard(const NetworkSettings& settings);

  // A name that is not ours may be one that somebody has pointed at this address.
  void check_host(const HttpRequest& request) const;
  static void check_origin(const HttpRequest& request);

 private:
  std::set<std::string> names_;
};

}  // namespace etl
