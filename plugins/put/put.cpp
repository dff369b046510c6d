// The step "put": files to an FTP, SFTP or HTTP server.

#include <set>

#include "base/text.hpp"
#include "host/builtin.hpp"
#include "transfer/server_options.hpp"

namespace etl::transfer {
namespace {

class PutStep {
 public:
  // Whoever takes the files away would get them twice from a second run.
  static constexpr std::uint32_t kFlags = 0;
  static std::vector<std::string_view> keys() {
    return data::all_keys({ServerOptions::keys(), {"files", "as", "method", "optional"}});
  }

  PutStep(data::StepContext& context, const ObjectReader& options)
      : context_(context),
        server_(context, options),
        items_(options.texts("files")),
        as_(options.text("as")),
        method_(options.choice("method", {"PUT", "POST"}) == 0 ? "PUT" : "POST"),
        optional_(options.flag("optional")) {
    if (items_.empty()) options.reject("files", "is required: the files or patterns to put");
    if (options.has("method") && !server_.is_http()) options.reject("method", "is only for HTTP");
  }

  // Nobody sees a draft, so the step may still be tried again after a failure here.
  void prepare() {
    const std::vector<fs::path> files = chosen();
    if (server_.is_http()) {
      const bool one_address = server_.request(method_, "a").url == server_.request(method_, "b").url;
      if (one_address && method_ == "PUT" && files.size() > 1) fail("the URL must end in / to take several files");
      return;
    }
    RemoteFolder remote(server_.place());
    for (const fs::path& file : files) remote.upload_draft(file, name_of(file), true);
  }

  void run() {
    context_.witness.ran("SELECT 1");  // for lineage: it writes no table
    auto& counts = context_.result.counts = {{"files", 0}, {"bytes", 0}};
    HttpClient client;
    std::optional<RemoteFolder> remote;
    if (!server_.is_http()) remote.emplace(server_.place());
    for (const fs::path& file : chosen()) {
      if (remote) {
        remote->publish(name_of(file));
      } else {
        HttpRequest request = server_.request(method_, name_of(file));
        request.body_file = file;
        require_success(request, client.send(request));
      }
      const auto bytes = static_cast<std::int64_t>(fs::file_size(file));
      context_.log("{}: {}", escape_bytes(name_of(file)), counted(bytes, "byte"));
      counts["bytes"] += bytes;
      context_.reporter.progress(++counts["files"], -1);
    }
  }

 private:
  std::string name_of(const fs::path& file) const {
    return as_.empty() ? file.filename().native() : context_.parameters.expand(as_);
  }

  std::vector<fs::path> chosen() const {
    std::vector<fs::path> files = listed_files(context_, items_, optional_);
    std::set<std::string> names;
    for (const fs::path& file : files) {
      require_plain_name(name_of(file));
      if (!names.insert(name_of(file)).second) fail("more than one file would be called {}", name_of(file));
    }
    return files;
  }

  data::StepContext& context_;
  ServerOptions server_;
  std::vector<std::string> items_;
  std::string as_;
  std::string method_;
  bool optional_;
};

}  // namespace
}  // namespace etl::transfer

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::transfer::PutStep>(); }
