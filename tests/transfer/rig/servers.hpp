#pragma once

#include <sys/types.h>

#include "base/json.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

inline constexpr const char* kLockedAccount = "sshd does not admit this user, whose account is locked";

// Runs servers.py: pyftpdlib, OpenSSH, aiosmtpd and Python's HTTP server, on loopback.
class Servers {
 public:
  explicit Servers(const std::vector<std::string>& names);
  Servers(const Servers&) = delete;
  Servers& operator=(const Servers&) = delete;
  ~Servers();

  int port(const std::string& name) const { return ports_.at(name); }
  // scheme://127.0.0.1:port
  std::string origin(const std::string& name) const;
  fs::path served() const { return folder.path() / "served"; }
  void offer(const std::string& name, std::string_view content) const { folder.write("served/" + name, content); }
  // A line of known_hosts for the SFTP server, with this key of the folder's.
  std::string known_host(const std::string& key = "host_key") const;
  // sshd admits no such account, as nobody's often is, even by key.
  bool finds_account_locked() const;
  Json mails() const { return entries("mail.jsonl"); }
  Json requests() const { return entries("http.jsonl"); }

  const TempFolder folder;

 private:
  Json entries(const char* file) const;

  Fd channel_;
  pid_t pid_ = 0;
  Json ports_;
};

std::string own_user_name();
// Each file under the folder as name=content, between spaces, hidden ones too.
std::string contents(const fs::path& folder);

}  // namespace etl::test
