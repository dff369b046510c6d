#include <cctype>

#include "home/network_settings.hpp"
#include "transfer/curl.hpp"

namespace etl::transfer {

Url Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&::curl_url_cleanup)> parsed(libcurl().url(), libcurl().url_cleanup);
  if (text.find('\0') != std::string::npos ||
      libcurl().url_set(parsed.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
    fail("the address is not a URL");
  const auto part = [&](CURLUPart which, unsigned flags) {
    char* value = nullptr;
    if (libcurl().url_get(parsed.get(), which, &value, flags) == CURLUE_URLDECODE)
      fail("the address holds a control character");
    const std::unique_ptr<char, decltype(&::curl_free)> owned(value, libcurl().free);
    return std::string(value != nullptr ? value : "");
  };
  Url url{.scheme = part(CURLUPART_SCHEME, 0),
          .host = part(CURLUPART_HOST, 0),
          .path = part(CURLUPART_PATH, CURLU_URLDECODE),
          .has_password = !part(CURLUPART_PASSWORD, 0).empty(),
          .user = part(CURLUPART_USER, CURLU_URLDECODE)};
  url.origin = fmt::format("{}://{}:{}", url.scheme, url.host, part(CURLUPART_PORT, CURLU_DEFAULT_PORT));
  return url;
}

bool Url::on_this_host() const { return is_loopback(host); }

std::string url_escape(std::string_view text, std::string_view kept) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 128 && std::isalnum(byte) != 0) || c == '-' || c == '.' || c == '_' || c == '~' ||
                       kept.find(c) != std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace etl::transfer
