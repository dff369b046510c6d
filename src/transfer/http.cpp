#include "transfer/http.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "transfer/curl.hpp"

namespace etl::transfer {
namespace {

constexpr int kMostRedirections = 10;

void require_token(std::string_view text, std::string_view what) {
  if (text.empty() || !std::ranges::all_of(text, [](char c) { return c > ' ' && c < 127 && c != ':'; }))
    fail("\"{}\" cannot be {}", escape_bytes(text), what);
}

std::vector<std::string> header_lines(const Headers& headers) {
  std::vector<std::string> lines{"Expect:"};
  for (const auto& [name, value] : headers) {
    require_token(name, "the name of a header");
    lines.push_back(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
  }
  return lines;
}

}  // namespace

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;

HttpResponse HttpClient::exchange(const HttpRequest& request, const Sink& sink) {
  if (!curl_) curl_ = std::make_unique<Curl>();
  HttpResponse response;
  require_token(request.method, "an HTTP method");
  curl_->start(request.url, "http,https", request.access);
  curl_->set_lines(CURLOPT_HTTPHEADER, header_lines(request.headers));
  if (!request.body_file.empty()) {
    curl_->send_file(request.body_file);
  } else if (request.body || request.method == "POST" || request.method == "PUT") {
    curl_->send_text(request.body ? std::string_view(*request.body) : std::string_view());
  }
  curl_->set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") curl_->set(CURLOPT_NOBODY, 1L);
  curl_->receive_headers_into([&](std::string_view line) {
    if (line.starts_with("HTTP/")) return response.headers.clear();
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos)
      response.headers.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
  });
  curl_->receive_into([&](std::string_view bytes) {
    if (sink && curl_->status() / 100 == 2) return sink(bytes);
    response.body += bytes;
    if (response.body.size() > kLargestHttpBody) fail("the answer is larger than {} bytes", kLargestHttpBody);
  });
  curl_->perform();
  response.status = curl_->status();
  return response;
}

HttpResponse HttpClient::send(const HttpRequest& request, const Sink& sink) {
  HttpResponse response = exchange(request, sink);
  std::optional<HttpRequest> next;
  for (int count = 0; request.method == "GET" && !curl_->redirection().empty(); ++count) {
    if (count == kMostRedirections) fail("the server redirects more than {} times", kMostRedirections);
    if (!next) next = request;
    const Url from = Url::parse(next->url);
    next->url = curl_->redirection();
    const Url to = Url::parse(next->url);
    if (from.scheme == "https" && to.scheme != "https") fail("{} redirects to an address without TLS", from.origin);
    if (to.origin != from.origin) {
      next->headers.clear();
      next->access.user.clear();
      next->body.reset();
    }
    response = exchange(*next, sink);
  }
  return response;
}

void require_success(const HttpRequest& request, const HttpResponse& response) {
  if (response.succeeded()) return;
  const Url url = Url::parse(request.url);
  const std::string message = fmt::format("{}{} answered with status {}", url.origin, url.path, response.status);
  if (response.status == 404) throw MissingError(message);
  throw Error(message);
}

}  // namespace etl::transfer
