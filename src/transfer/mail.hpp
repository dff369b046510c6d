#pragma once

#include <string>
#include <utility>
#include <vector>

#include "transfer/access.hpp"

namespace etl::transfer {

inline constexpr std::size_t kLargestAttachments = std::size_t{64} << 20;

struct Attachment {
  std::string name;
  std::string bytes;
};

// Addresses are bare, as in ops@example.com.
struct Mail {
  std::string from;
  std::string from_name;
  std::vector<std::string> to;
  std::vector<std::string> cc;
  std::vector<std::string> bcc;
  std::vector<std::string> reply_to;
  std::string id;  // empty makes one up
  std::string subject;
  std::string text;
  bool html = false;
  std::vector<std::pair<std::string, std::string>> headers;
  std::vector<Attachment> attachments;

  // Throws past the limit.
  void attach(const fs::path& file);
};

// Throws unless it can go into SMTP commands and headers as it is.
void check_address(const std::string& address);
// Headers and body in short lines of ASCII, whatever the subject, the text and the names hold.
std::string mail_text(const Mail& mail);

// `url` is smtp:// or smtps://. Unless the server takes every recipient, nobody gets the mail.
void send_mail(const std::string& url, const Access& access, const Mail& mail);
// Only connects and signs in.
void greet_mail_server(const std::string& url, const Access& access);

}  // namespace etl::transfer
