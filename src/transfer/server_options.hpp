#pragma once

#include <string_view>
#include <vector>

#include "base/object_reader.hpp"
#include "host/step_context.hpp"
#include "transfer/http.hpp"
#include "transfer/remote_folder.hpp"

namespace etl::transfer {

// The options by which the steps "get" and "put" name a server.
class ServerOptions {
 public:
  static std::vector<std::string_view> keys();
  // Checks them, and reads no secret.
  ServerOptions(const data::StepContext& context, const ObjectReader& options);

  bool is_http() const { return url_.starts_with("http"); }
  // The URL's path is the folder.
  RemotePlace place() const;
  // A URL that ends in / gets `name` added.
  HttpRequest request(const std::string& method, const std::string& name) const;
  // The last part of the URL's path.
  std::string file_name() const;

 private:
  std::string url() const;
  Access access() const;

  const data::StepContext& context_;
  std::string url_;
  ConnectionSettings secret_;
  Access access_;
  std::string tls_;
  std::string encoding_;
  bool active_ = false;
  bool text_ = false;
  bool bearer_ = false;
  Headers headers_;
};

// The files that a step's option lists by name or pattern, from the home; ${FILES} is the delivery's. Unless they are
// `optional`, an item that fits no file is an error.
std::vector<fs::path> listed_files(const data::StepContext& context, const std::vector<std::string>& items,
                                   bool optional = false);

}  // namespace etl::transfer
