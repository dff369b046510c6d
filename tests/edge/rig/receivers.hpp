#pragma once

#include <sys/types.h>

#include "base/json.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

// A loopback port that nobody else can take, and that refuses connections until someone listens on it.
struct HeldPort {
  HeldPort();

  Fd socket;
  int number = 0;
};

// Runs receivers.py: aiosmtpd and Python's HTTP server.
class Receivers {
 public:
  Receivers() = default;
  Receivers(const Receivers&) = delete;
  Receivers& operator=(const Receivers&) = delete;
  ~Receivers() { stop(); }

  void start();
  void stop();
  Json mails() const { return entries("mail.jsonl"); }
  Json hooks() const { return entries("hooks.jsonl"); }

  const TempFolder folder;
  const HeldPort mail_port;
  const HeldPort hook_port;

 private:
  Json entries(const char* file) const;

  pid_t pid_ = 0;
};

}  // namespace etl::test
