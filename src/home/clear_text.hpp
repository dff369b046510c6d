#pragma once

#include <string_view>

#include "base/error.hpp"
#include "home/network_settings.hpp"

namespace etl {

// Throws if a token for this URL would cross the network unencrypted.
inline void refuse_token_in_clear(std::string_view url) {
  constexpr std::string_view kClear = "http://";
  if (!url.starts_with(kClear)) return;
  url.remove_prefix(kClear.size());
  const std::string_view server = url.substr(0, url.find('/'));
  const auto endpoint = Endpoint::try_parse(server);
  if (!is_loopback(endpoint ? endpoint->host : server))
    fail("a token is not sent to another host in clear; use https://, or leave out \"token_file\"");
}

}  // namespace etl
