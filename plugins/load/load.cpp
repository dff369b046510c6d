// The step "load": the delivery's files into a table.

#include "loading/load.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/file_source.hpp"
#include "host/builtin.hpp"

namespace etl::data {
namespace {

class LoadStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_WRITES_WAREHOUSE;
  static std::vector<std::string_view> keys() {
    return all_keys({load_keys(), format_keys(), reading_keys(), {"files"}});
  }

  LoadStep(StepContext& context, const ObjectReader& options)
      : context_(context),
        plan_(read_load_plan(options)),
        format_(read_file_format(options, context.settings.encoding)),
        patterns_(options.texts("files")) {
    if (!plan_.mapping.rename.empty() && !format_.header) options.reject("rename", "needs \"header\": true");
  }

  void prepare() { prepare_load(context_, plan_); }

  void run() {
    const std::vector<InputFile> files = chosen_files();
    FileSource source(files, format_);
    run_load(context_, plan_, {source, format_.notation, fingerprint(files)});
  }

 private:
  std::vector<InputFile> chosen_files() const {
    std::vector<InputFile> files = context_.request.files;
    if (files.empty()) fail("there is no data file to load, so {} is left as it is", plan_.table);
    const auto matches = [&](const InputFile& file) {
      return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
        return ::fnmatch(context_.parameters.expand(pattern).c_str(), file.path.filename().c_str(), FNM_CASEFOLD) == 0;
      });
    };
    if (!patterns_.empty()) std::erase_if(files, std::not_fn(matches));
    if (files.empty())
      fail("no file of the delivery matches {}, so {} is left as it is", join(patterns_, " or "), plan_.table);
    return files;
  }

  StepContext& context_;
  LoadPlan plan_;
  FileFormat format_;
  std::vector<std::string> patterns_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::LoadStep>(); }
