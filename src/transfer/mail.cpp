#include "transfer/mail.hpp"

#include <algorithm>

#include "base/mail_address.hpp"
#include "base/text.hpp"
#include "transfer/curl.hpp"

namespace etl::transfer {

void Mail::attach(const fs::path& file) {
  std::uintmax_t size = fs::file_size(file);
  for (const Attachment& each : attachments) size += each.bytes.size();
  if (size > kLargestAttachments)
    fail("with {} the attachments are larger than the limit of {} bytes", file.native(), kLargestAttachments);
  attachments.push_back({file.filename(), read_file(file)});
}

void check_address(const std::string& address) {
  if (!is_bare_address(address)) fail(R"("{}" is not a bare address such as ops@example.com)", escape_bytes(address));
}

void send_mail(const std::string& url, const Access& access, const Mail& mail) {
  std::vector<std::string> recipients = mail.to;
  recipients.insert(recipients.end(), mail.cc.begin(), mail.cc.end());
  recipients.insert(recipients.end(), mail.bcc.begin(), mail.bcc.end());
  if (recipients.empty()) fail("the mail has no recipient");
  std::ranges::for_each(recipients, check_address);
  std::ranges::for_each(mail.reply_to, check_address);
  check_address(mail.from);
  const std::string text = mail_text(mail);
  Curl curl;
  curl.start(url, "smtp,smtps", access);
  curl.set(CURLOPT_MAIL_FROM, mail.from.c_str());
  curl.set_lines(CURLOPT_MAIL_RCPT, recipients);
  curl.send_text(text);
  curl.perform();
}

void greet_mail_server(const std::string& url, const Access& access) {
  Curl curl;
  curl.start(url, "smtp,smtps", access);
  curl.set(CURLOPT_CUSTOMREQUEST, "NOOP");
  curl.set(CURLOPT_NOBODY, 1L);
  curl.perform();
}

}  // namespace etl::transfer
