#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace etl::transfer {

// How to reach a server, whatever its protocol.
struct Access {
  std::string user;
  std::string password;      // or the phrase of `key_file`
  bool require_tls = false;  // for FTP and SMTP, which start in the clear
  fs::path ca_file;          // empty trusts what the machine does
  fs::path key_file;         // SFTP: the private key
  fs::path known_hosts;      // SFTP: where the server's key must be listed, unless
  std::string host_key;      // this is its fingerprint, SHA256:...
  std::string proxy;         // a URL; empty follows the environment
  std::string proxy_user;
  std::string proxy_password;
  Millis patience = kMinute;  // for connecting, and for a transfer that stands still
  Millis limit = 0;           // for each whole request; 0 is none
  bool (*cancelled)() = nullptr;
};

// The server was reached, and has no such file or folder.
class MissingError : public Error {
 public:
  using Error::Error;
};

// Takes what arrives, piece by piece.
using Sink = std::function<void(std::string_view bytes)>;

struct Url {
  std::string scheme;
  std::string host;
  std::string origin;  // scheme://host:port
  std::string path;    // decoded
  bool has_password = false;
  std::string user;

  // Throws without repeating the text, which may hold a secret.
  static Url parse(const std::string& text);
  bool on_this_host() const;
};

// Percent-encodes all but letters, digits, -._~ and the characters of `kept`.
std::string url_escape(std::string_view text, std::string_view kept = {});

}  // namespace etl::transfer
