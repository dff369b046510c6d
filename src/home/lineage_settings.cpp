#include "home/lineage_settings.hpp"

#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

bool travels_in_clear(std::string_view url) {
  constexpr std::string_view kClear = "http://";
  if (!url.starts_with(kClear)) return false;
  url.remove_prefix(kClear.size());
  const std::string server(url.substr(0, url.find('/')));
  const auto endpoint = Endpoint::try_parse(server);
  const std::string& host = endpoint ? endpoint->host : server;
  return host != "localhost" && host != "[::1]" && !is_loopback(host);
}

}  // namespace

LineageSettings LineageSettings::read(const ObjectReader& settings, const fs::path& home) {
  LineageSettings read;
  if (!settings.has("lineage")) return read;
  const ObjectReader lineage(*settings.find("lineage"), settings.where("lineage"), {"naming", "openlineage"});
  if (lineage.has("naming")) {
    const std::vector<std::string_view> kinds{"system", "job", "step", "table", "column"};
    const ObjectReader naming(*lineage.find("naming"), lineage.where("naming"), kinds);
    for (const std::string_view kind : kinds) {
      if (!naming.texts(kind).empty()) read.naming[std::string(kind)] = naming.texts(kind);
    }
  }
  if (lineage.has("openlineage")) {
    const ObjectReader receiver(*lineage.find("openlineage"), lineage.where("openlineage"),
                                {"url", "namespace", "token_file"});
    read.url = receiver.required_text("url");
    if (!read.url.starts_with("http://") && !read.url.starts_with("https://"))
      receiver.reject("url", "must begin with https:// or http://");
    read.name_space = receiver.text("namespace", read.name_space);
    if (receiver.has("token_file")) read.token_file = home / receiver.required_text("token_file");
    if (!read.token_file.empty() && travels_in_clear(read.url))
      receiver.reject("url", "must begin with https:// where a token is sent to another host");
  }
  return read;
}

}  // namespace etl
