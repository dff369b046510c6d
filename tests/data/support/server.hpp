#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "home/connection_settings.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

// A PostgreSQL or MariaDB server of our own on a free loopback port, for as long as this lives.
class Server {
 public:
  // Has the characters that a connection string must escape.
  static constexpr const char* kPassword = "s3cret; {of}=etl";

  explicit Server(std::string kind, std::vector<std::string> options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  int port() const { return port_; }
  ConnectionSettings settings(const std::string& database = "etl") const;

  // Ends it at once, with no chance to write anything.
  void crash();
  // Returns when it takes connections.
  void start();

 private:
  std::string kind_;
  std::vector<std::string> options_;
  TempFolder folder_;
  int port_;
  pid_t pid_ = 0;
};

}  // namespace etl::test
