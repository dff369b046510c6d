// The step "get": files from an FTP, SFTP or HTTP server into a folder.

#include <algorithm>

#include "base/leftovers.hpp"
#include "base/text.hpp"
#include "formats/drafts.hpp"
#include "host/builtin.hpp"
#include "transfer/local_files.hpp"
#include "transfer/server_options.hpp"

namespace etl::transfer {
namespace {

class GetStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_REPEATABLE;
  static std::vector<std::string_view> keys() {
    return data::all_keys({ServerOptions::keys(), {"files", "folder", "as", "replace", "remove", "optional"}});
  }

  GetStep(data::StepContext& context, const ObjectReader& options)
      : context_(context),
        server_(context, options),
        patterns_(options.texts("files")),
        folder_(options.required_text("folder")),
        as_(options.text("as")),
        replace_(options.flag("replace")),
        remove_(options.flag("remove")),
        optional_(options.flag("optional")) {
    if (!server_.is_http() && patterns_.empty()) options.reject("files", "is required: the names or patterns to get");
    if (server_.is_http() && remove_) options.reject("remove", "is only for FTP and SFTP");
    if (server_.is_http() && std::ranges::any_of(patterns_, is_pattern))
      options.reject("files", "cannot have patterns, as an HTTP server lists no files");
    if (server_.is_http() && !patterns_.empty() && !options.text("url").ends_with('/'))
      options.reject("url", R"(must end in / to go with "files")");
    for (const std::string& pattern : patterns_) {
      if (pattern.find('/') != std::string::npos) options.reject("files", R"(has only names; the folder is in "url")");
    }
  }

  void run() {
    context_.witness.ran("SELECT 1");  // for lineage: it writes no table
    context_.result.counts = {{"files", 0}, {"bytes", 0}};
    server_.is_http() ? get_by_http() : get_from_folder();
  }

 private:
  void get_by_http() {
    HttpClient client;
    for (const std::string& given : patterns_.empty() ? std::vector<std::string>{""} : patterns_) {
      const std::string name = patterns_.empty() ? server_.file_name() : context_.parameters.expand(given);
      if (name.empty() && as_.empty()) fail(R"(the URL ends in no file's name; give one with "as")");
      fetch(name, [&](const Sink& sink) {
        const HttpRequest request = server_.request("GET", name);
        const HttpResponse response = client.send(request, sink);
        if (response.status == 404 && optional_) return false;
        return require_success(request, response), true;
      });
    }
    drafts_.publish();
  }

  void get_from_folder() {
    RemoteFolder remote(server_.place());
    const std::vector<std::string> listing = remote.list();
    std::vector<std::string> got;
    for (const std::string& given : patterns_) {
      const std::string pattern = context_.parameters.expand(given);
      bool found = false;
      for (const std::string& name : listing) {
        if (!matches_pattern(pattern, name)) continue;
        if (name != pattern && is_leftover_name(name, pattern)) {
          context_.log("passing over {}: {}", escape_bytes(name), kLeftover);
          continue;
        }
        if (std::ranges::find(got, name) == got.end()) {
          if (!fetch(name, [&](const Sink& sink) { return remote.download(name, sink); })) continue;
          got.push_back(name);
        }
        found = true;
      }
      if (!found && !optional_) fail("there is no file {}", remote.describe(pattern));
    }
    drafts_.publish();
    for (const std::string& name : got) {
      if (remove_) remote.remove(name);
    }
  }

  bool fetch(const std::string& remote_name, const std::function<bool(const Sink&)>& download) {
    const std::string name = as_.empty() ? remote_name : context_.parameters.expand(as_);
    require_plain_name(name);
    const fs::path target = context_.request.home / context_.parameters.expand(folder_) / name;
    // Under a name of its own first, as it may turn out to be a folder, or to be here already.
    data::Drafts trial;
    const fs::path arrived = trial.add(target.native() + ".get");
    if (!receive_file(arrived, download)) return false;
    if (drafts_.has(target)) fail(R"(more than one file would be called {}; leave out "as")", name);
    const auto bytes = static_cast<std::int64_t>(fs::file_size(arrived));
    const bool present = fs::exists(target) && same_content(target, arrived);
    if (fs::exists(target) && !present && !replace_)
      fail(R"({} exists, with other content; "replace": true would overwrite it)", target.native());
    if (!present) fs::rename(arrived, drafts_.add(target));
    context_.log("{}: {}{}", escape_bytes(name), counted(bytes, "byte"), present ? ", already here" : "");
    context_.result.counts["bytes"] += bytes;
    context_.reporter.progress(++context_.result.counts["files"], -1);
    return true;
  }

  data::StepContext& context_;
  ServerOptions server_;
  std::vector<std::string> patterns_;
  std::string folder_;
  std::string as_;
  bool replace_;
  bool remove_;
  bool optional_;
  data::Drafts drafts_;
};

}  // namespace
}  // namespace etl::transfer

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::transfer::GetStep>(); }
