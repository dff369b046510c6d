#include "transfer/server_options.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "transfer/local_files.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/data_source.hpp"

namespace etl::transfer {
namespace {

std::string checked_scheme(const ObjectReader& options) {
  const std::string url = options.required_text("url");
  std::string scheme = url.substr(0, url.find("://"));
  if (scheme != "ftp" && scheme != "ftps" && scheme != "sftp" && scheme != "http" && scheme != "https")
    options.reject("url", "must begin with sftp://, ftps://, ftp://, https:// or http://");
  const std::string rest = url.substr(std::min(scheme.size() + 3, url.size()));
  if (rest.substr(0, rest.find('/')).find('@') != std::string::npos)
    options.reject("url", R"(must not hold a user or a password; use "user" and "password_file")");
  return scheme;
}

void refuse_unless(bool allowed, const ObjectReader& options, std::initializer_list<std::string_view> keys,
                   std::string_view protocol) {
  for (const std::string_view key : keys) {
    if (!allowed && options.has(key)) options.reject(key, fmt::format("is only for {}", protocol));
  }
}

}  // namespace

std::vector<std::string_view> ServerOptions::keys() {
  return {"url",      "user",     "password_file", "password_env", "password_credential",
          "key_file", "host_key", "known_hosts",   "ca_file",      "tls",
          "active",   "text",     "name_encoding", "headers",      "patience"};
}

ServerOptions::ServerOptions(const data::StepContext& context, const ObjectReader& options)
    : context_(context),
      url_(options.required_text("url")),
      secret_{.password_env = options.text("password_env"), .password_credential = options.text("password_credential")},
      tls_(options.text("tls")),
      encoding_(options.text("name_encoding", "UTF-8")),
      active_(options.flag("active")),
      text_(options.flag("text")) {
  const std::string scheme = checked_scheme(options);
  refuse_unless(scheme == "sftp", options, {"key_file", "host_key", "known_hosts"}, "SFTP");
  refuse_unless(scheme.starts_with("ftp"), options, {"active", "text"}, "FTP");
  refuse_unless(scheme == "ftp" || scheme == "http", options, {"tls"}, "ftp:// and http://");
  refuse_unless(is_http(), options, {"headers"}, "HTTP");
  refuse_unless(!is_http(), options, {"name_encoding"}, "FTP and SFTP");
  is_http() ? options.choice("tls", {"none"}) : options.choice("tls", {"starttls", "none"});
  if (!data::is_known_encoding(encoding_)) options.reject("name_encoding", "is not known; `iconv -l` lists the names");
  const int secrets = static_cast<int>(options.has("password_file")) + static_cast<int>(options.has("password_env")) +
                      static_cast<int>(options.has("password_credential"));
  if (secrets > 1) options.reject("password_file", R"(or "password_env" or "password_credential": give only one)");
  bearer_ = is_http() && secrets == 1 && !options.has("user");
  if (scheme == "sftp" || (secrets == 1 && !bearer_)) options.required_text("user");

  const auto file = [&](std::string_view key) {
    return options.has(key) ? context.request.home / options.required_text(key) : fs::path();
  };
  secret_.password_file = file("password_file");
  access_ = {
      .user = options.text("user"),
      .ca_file = file("ca_file"),
      .key_file = file("key_file"),
      .known_hosts = options.has("known_hosts") ? file("known_hosts") : default_known_hosts(context.request.home),
      .host_key = options.text("host_key"),
      .patience = options.duration("patience", kMinute),
      .cancelled = data::is_cancelled};
  if (options.has("host_key") && !access_.host_key.starts_with("SHA256:"))
    options.reject("host_key", "must be a fingerprint as `ssh-keygen -l` prints it: SHA256:...");
  for (const auto& [name, value] : options.members("headers")) {
    if (!value->is_string()) options.reject("headers", "must have texts as its values");
    headers_.emplace_back(name, value->get<std::string>());
  }
}

// A parameter's value stays within its part of the URL.
std::string ServerOptions::url() const {
  std::string url;
  std::string_view rest = url_;
  while (const auto found = find_placeholder(rest)) {
    url += rest.substr(0, found->begin);
    const bool in_host = std::ranges::count(url, '/') == 2;
    url += url_escape(context_.parameters.evaluate(found->expression), in_host ? ":" : "/");
    rest.remove_prefix(found->end);
  }
  return url_escape(url += rest, ":/?#[]@!$&'()*+,;=%");
}

Access ServerOptions::access() const {
  Access access = access_;
  access.user = context_.parameters.expand(access.user);
  access.password = data::read_password(secret_);
  const Url parsed = Url::parse(url());
  const bool needs_tls = tls_.empty() ? !parsed.on_this_host() : tls_ != "none";
  access.require_tls = parsed.scheme == "ftps" || (parsed.scheme == "ftp" && needs_tls);
  if (parsed.scheme == "http" && needs_tls && !access.password.empty())
    fail(R"(the password would go to {} in the clear; use https://, or say "tls": "none")", parsed.origin);
  return access;
}

RemotePlace ServerOptions::place() const {
  const Url parsed = Url::parse(url());
  std::string folder = parsed.path;
  if (parsed.scheme != "sftp") {
    folder.erase(0, 1);
  } else if (folder == "/~" || folder.starts_with("/~/")) {
    folder.erase(0, 3);
  }
  return {parsed.origin, folder, access(), encoding_, active_, text_};
}

HttpRequest ServerOptions::request(const std::string& method, const std::string& name) const {
  HttpRequest request{.method = method, .url = url(), .access = access()};
  if (request.url.ends_with('/')) request.url += url_escape(name);
  for (const auto& [header, value] : headers_) request.headers.emplace_back(header, context_.parameters.expand(value));
  if (bearer_) request.headers.emplace_back("Authorization", "Bearer " + request.access.password);
  return request;
}

std::string ServerOptions::file_name() const {
  const std::string path = Url::parse(url()).path;
  return path.substr(path.rfind('/') + 1);
}

std::vector<fs::path> listed_files(const data::StepContext& context, const std::vector<std::string>& items,
                                   bool optional) {
  std::vector<fs::path> files;
  for (const std::string& item : items) {
    std::vector<fs::path> found;
    if (item == "${FILES}") {
      for (const InputFile& file : context.request.files) found.push_back(file.path);
    } else {
      const fs::path pattern = context.request.home / context.parameters.expand(item);
      found = matching_files(pattern);
      if (found.empty() && !optional) fail("there is no file {}", pattern.native());
    }
    for (const fs::path& file : found) {
      std::erase(files, file);
      files.push_back(file);
    }
  }
  return files;
}

}  // namespace etl::transfer
