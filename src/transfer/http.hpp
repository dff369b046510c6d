#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "transfer/access.hpp"

namespace etl::transfer {

class Curl;

inline constexpr std::size_t kLargestHttpBody = std::size_t{256} << 20;

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "GET";
  std::string url;  // put values into it with url_escape
  Headers headers;
  std::optional<std::string> body;
  fs::path body_file;  // in place of `body`
  Access access;
};

struct HttpResponse {
  long status = 0;
  Headers headers;
  std::string body;  // bytes, as they came

  bool succeeded() const { return status / 100 == 2; }
};

// Keeps its connections between requests. For one thread at a time.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  // Throws unless the server answers, with whatever status. If there is a sink, it gets the body of a success.
  // A GET follows up to ten redirections, never from https to http; another server gets no password and no header.
  HttpResponse send(const HttpRequest& request, const Sink& sink = {});

 private:
  HttpResponse exchange(const HttpRequest& request, const Sink& sink);

  std::unique_ptr<Curl> curl_;
};

// Throws, naming the server and the status.
void require_success(const HttpRequest& request, const HttpResponse& response);

}  // namespace etl::transfer
