// The step "load": the delivery's files into a table.

#include "loading/load.hpp"

#include "base/text.hpp"
#include "formats/file_source.hpp"
#include "host/builtin.hpp"
#include "host/chosen_files.hpp"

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
    const std::vector<InputFile> files = chosen_files(context_, patterns_, plan_.table);
    FileSource source(files, format_);
    const auto origin = [&](const auto& fields) { return context_.witness.delivery(fields, join(patterns_, ",")); };
    run_load(context_, plan_,
             {.source = source, .notation = format_.notation, .fingerprint = fingerprint(files), .origin = origin});
  }

 private:
  StepContext& context_;
  LoadPlan plan_;
  FileFormat format_;
  std::vector<std::string> patterns_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::LoadStep>(); }
