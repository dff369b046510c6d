#include <curl/curl.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/json.hpp"
#include "courier/courier.hpp"
#include "courier/mail_text.hpp"
#include "home/network_settings.hpp"
#include "version.hpp"

namespace etl {
namespace {

using List = std::unique_ptr<curl_slist, decltype(&::curl_slist_free_all)>;

List list_of(const std::vector<std::string>& items) {
  curl_slist* list = nullptr;
  for (const std::string& item : items) list = ::curl_slist_append(list, item.c_str());
  return {list, ::curl_slist_free_all};
}

bool is_on_this_host(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&::curl_url_cleanup)> parsed(::curl_url(), ::curl_url_cleanup);
  char* part = nullptr;
  if (::curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      ::curl_url_get(parsed.get(), CURLUPART_HOST, &part, 0) != CURLUE_OK) {
    fail("the address is not a URL");
  }
  const std::string host = part;
  ::curl_free(part);
  return host == "localhost" || host == "[::1]" || is_loopback(host);
}

std::size_t discard(char* /*bytes*/, std::size_t size, std::size_t count, void* /*context*/) { return size * count; }

std::size_t feed(char* buffer, std::size_t size, std::size_t count, void* context) {
  auto& rest = *static_cast<std::string_view*>(context);
  const std::size_t copied = rest.copy(buffer, size * count);
  rest.remove_prefix(copied);
  return copied;
}

class Transfer {
 public:
  Transfer(const Json& order, const char* protocols) : handle_(::curl_easy_init(), ::curl_easy_cleanup) {
    const std::string url = order.at("url");
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, protocols);
    set(CURLOPT_TIMEOUT_MS, order.at("timeout").get<long>());
    set(CURLOPT_ERRORBUFFER, problem_.data());
    set(CURLOPT_WRITEFUNCTION, discard);
    if (is_on_this_host(url)) set(CURLOPT_PROXY, "");
    if (const std::string ca_file = order.at("ca_file"); !ca_file.empty()) set(CURLOPT_CAINFO, ca_file.c_str());
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = ::curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK)
      fail("libcurl refuses an option: {}", ::curl_easy_strerror(code));
  }

  // Returns the server's last status.
  long perform() {
    if (const CURLcode code = ::curl_easy_perform(handle_.get()); code != CURLE_OK)
      fail("{}", problem_[0] != 0 ? problem_.data() : ::curl_easy_strerror(code));
    long status = 0;
    ::curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

 private:
  std::array<char, CURL_ERROR_SIZE> problem_{};
  std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> handle_;
};

}  // namespace

void post_webhook(const Json& order) {
  const std::string body = dump_json(order.at("message"));
  const List headers = list_of({"Content-Type: application/json",
                                "Idempotency-Key: " + order["message"].at("id").get<std::string>(), "Expect:"});
  Transfer transfer(order, "http,https");
  transfer.set(CURLOPT_USERAGENT, "etlauto/" ETL_VERSION);
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  transfer.set(CURLOPT_POSTFIELDS, body.c_str());
  if (const long status = transfer.perform(); status / 100 != 2) fail("the receiver answered with status {}", status);
}

void send_mail(const Json& order) {
  const Json& message = order.at("message");
  const Mail mail{order.at("from"), order.at("to"), message.at("id"), message.at("subject"), message.at("text")};
  const std::string text = mail_text(mail);
  std::string_view rest = text;
  const List recipients = list_of(mail.to);
  Transfer transfer(order, "smtp,smtps");
  transfer.set(CURLOPT_MAIL_FROM, mail.from.c_str());
  transfer.set(CURLOPT_MAIL_RCPT, recipients.get());
  transfer.set(CURLOPT_USE_SSL, static_cast<long>(order.at("require_tls") ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  if (const std::string user = order.at("user"); !user.empty()) {
    transfer.set(CURLOPT_USERNAME, user.c_str());
    transfer.set(CURLOPT_PASSWORD, order.at("password").get<std::string>().c_str());
  }
  transfer.set(CURLOPT_UPLOAD, 1L);
  transfer.set(CURLOPT_READFUNCTION, feed);
  transfer.set(CURLOPT_READDATA, &rest);
  transfer.perform();
}

}  // namespace etl
