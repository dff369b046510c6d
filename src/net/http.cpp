#include "net/http.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/codings.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kLongestHead = 16 << 10;
constexpr std::uint64_t kLargestUnscreenedBody = 16 << 10;

std::string query_text(std::string_view written) {
  std::string text(written);
  std::ranges::replace(text, '+', ' ');
  return percent_decoded(text);
}

void read_target(std::string_view target, HttpRequest& request) {
  const std::size_t mark = target.find('?');
  request.path = percent_decoded(target.substr(0, mark));
  if (mark == std::string_view::npos) return;
  for (const std::string_view pair : split(target.substr(mark + 1), '&')) {
    if (pair.empty()) continue;
    const std::size_t equals = std::min(pair.find('='), pair.size());
    request.query.emplace_back(query_text(pair.substr(0, equals)),
                               query_text(pair.substr(std::min(equals + 1, pair.size()))));
  }
}

std::string serialise(HttpResponse response, bool with_body, bool keep_alive) {
  response.headers.insert(
      {{"Content-Type", response.type},
       {"Cache-Control", "no-store"},
       {"Connection", keep_alive ? "keep-alive" : "close"},
       {"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  if (response.status != 304) response.headers["Content-Length"] = std::to_string(response.body.size());
  std::string text = fmt::format("HTTP/1.1 {} {}\r\n", response.status,
                                 std::string_view(http::obsolete_reason(http::int_to_status(response.status))));
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n";
  if (with_body) text += response.body;
  return text;
}

class HttpSession : public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(std::shared_ptr<Connection> connection, const PortSettings& limits, HttpHandler& handler)
      : connection_(std::move(connection)), limits_(limits), handler_(handler) {}

  void begin() {
    parser_.emplace();
    parser_->header_limit(kLongestHead);
    parser_->body_limit(limits_.max_upload);
    largest_body_ = limits_.max_upload;
    request_.reset();
    screened_ = false;
    deadline_ = steady_clock() + limits_.idle_timeout;
    parse();
  }

 private:
  void parse() {
    std::string& input = connection_->input;
    std::size_t used = 0;
    boost::system::error_code error;
    const auto wants_more = [&] { return request_ ? !parser_->is_done() : !parser_->is_header_done(); };
    while (!error && used < input.size() && wants_more())
      used += parser_->put(boost::asio::buffer(input.data() + used, input.size() - used), error);
    input.erase(0, used);
    if (error == http::error::body_limit || parser_->get().body().size() > largest_body_) return refuse_body();
    if (error == http::error::header_limit || (error == http::error::need_more && input.size() > kLongestHead))
      return refuse(http_error(431, fmt::format("the headers are longer than the limit of {} bytes", kLongestHead)));
    if (error && error != http::error::need_more)
      return refuse(http_error(400, "this is not HTTP: " + error.message()));
    if (!wants_more()) return request_ ? dispatch() : take_head();
    // Only a client that has been screened gains time by sending.
    connection_->read(screened_ ? steady_clock() + limits_.idle_timeout : deadline_,
                      [self = shared_from_this()] { self->parse(); });
  }

  void take_head() {
    request_ = std::make_shared<HttpRequest>();
    request_->peer = connection_->peer;
    request_->method = parser_->get().method_string();
    read_target(parser_->get().target(), *request_);
    for (const auto& field : parser_->get()) {
      std::string& value = request_->headers[to_lower(field.name_string())];
      value += (value.empty() ? "" : "; ") + std::string(field.value());
    }
    const bool asks_first = !request_->header("expect").empty();
    if (!parser_->chunked() && parser_->content_length().value_or(0) <= kLargestUnscreenedBody)
      return go_on(asks_first);
    handler_.screen(request_, [self = shared_from_this(), asks_first](HttpResponse verdict) {
      self->screened_ = verdict.status == 100;
      if (!self->screened_) return self->refuse(std::move(verdict));
      self->largest_body_ = verdict.largest_body;
      self->parser_->content_length().value_or(0) > self->largest_body_ ? self->refuse_body() : self->go_on(asks_first);
    });
  }

  void go_on(bool asks_first) {
    connection_->write(asks_first ? "HTTP/1.1 100 Continue\r\n\r\n" : "",
                       [self = shared_from_this()] { self->parse(); });
  }

  void dispatch() {
    request_->body = std::move(parser_->get().body());
    handler_.handle(request_, [self = shared_from_this()](HttpResponse response) {
      const bool keep_alive = self->parser_->keep_alive();
      std::string text = serialise(std::move(response), self->request_->method != "HEAD", keep_alive);
      keep_alive ? self->connection_->write(std::move(text), [self] { self->begin(); })
                 : self->connection_->finish(std::move(text));
    });
  }

  void refuse_body() {
    refuse(http_error(413, fmt::format("the body is larger than the limit of {} bytes", largest_body_)));
  }

  void refuse(HttpResponse response) { connection_->finish(serialise(std::move(response), true, false)); }

  std::shared_ptr<Connection> connection_;
  const PortSettings& limits_;
  HttpHandler& handler_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::shared_ptr<HttpRequest> request_;  // once its head is read
  std::uint64_t largest_body_ = 0;
  bool screened_ = false;
  Millis deadline_ = 0;
};

}  // namespace

std::string HttpRequest::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string HttpRequest::cookie(const std::string& name) const {
  const std::string all = header("cookie");
  for (const std::string_view pair : split(all, ';')) {
    if (trim(pair).starts_with(name + "=")) return std::string(trim(pair).substr(name.size() + 1));
  }
  return "";
}

HttpResponse http_error(int status, const std::string& text) {
  HttpResponse response{.status = status, .body = dump_json({{"error", text}}) + "\n"};
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

void serve_http(std::shared_ptr<Connection> connection, const PortSettings& limits, HttpHandler& handler) {
  std::make_shared<HttpSession>(std::move(connection), limits, handler)->begin();
}

}  // namespace etl
