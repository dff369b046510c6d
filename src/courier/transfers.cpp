#include "base/json.hpp"
#include "courier/courier.hpp"
#include "home/clear_text.hpp"
#include "transfer/http.hpp"
#include "transfer/mail.hpp"

namespace etl {
namespace {

transfer::Access access_of(const Json& order) {
  return {.user = order.value("user", ""),
          .password = order.value("password", ""),
          .require_tls = order.value("require_tls", false),
          .ca_file = order.at("ca_file").get<std::string>(),
          .patience = order.at("timeout"),
          .limit = order.at("timeout")};
}

}  // namespace

void post_webhook(const Json& order) {
  const Json& message = order.at("message");
  const std::string key = order.contains("key") ? order["key"] : message.at("id");
  transfer::HttpRequest request{.method = "POST",
                                .url = order.at("url"),
                                .headers = {{"Content-Type", "application/json"}, {"Idempotency-Key", key}},
                                .body = dump_json(message),
                                .access = access_of(order)};
  if (const std::string token = order.value("token", ""); !token.empty()) {
    refuse_token_in_clear(order.at("url").get<std::string>());
    request.headers.emplace_back("Authorization", "Bearer " + token);
  }
  const transfer::HttpResponse response = transfer::HttpClient().send(request, [](std::string_view) {});
  if (!response.succeeded()) fail("the receiver answered with status {}", response.status);
}

void send_mail(const Json& order) {
  const Json& message = order.at("message");
  transfer::send_mail(order.at("url"), access_of(order),
                      {.from = order.at("from"),
                       .to = order.at("to"),
                       .id = message.at("id"),
                       .subject = message.at("subject"),
                       .text = message.at("text")});
}

}  // namespace etl
