// The step "sql": statements from the job or from a file, plain or as a BTEQ script.

#include "base/text.hpp"
#include "bteq/bteq.hpp"
#include "host/builtin.hpp"
#include "host/user_sql.hpp"
#include "teradata_script/bteq_script.hpp"

namespace etl::data {
namespace {

class SqlStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_WRITES_WAREHOUSE;
  static std::vector<std::string_view> keys() { return {"sql", "file", "transaction"}; }

  SqlStep(StepContext& context, const ObjectReader& options) : context_(context) {
    if (options.has("sql") != options.has("file")) find_script(options);
    if (script_.empty()) {
      sql_ = UserSql::from_option_or_file(context, options, "sql", options.flag("transaction", true));
      return;
    }
    if (options.flag("transaction")) options.reject("transaction", "cannot be true for a BTEQ script; use BT and ET");
    with_origin([&] { parse_bteq(script_); });
  }

  void run() {
    if (script_.empty()) {
      context_.result.counts = sql_.run(context_);
    } else {
      with_origin([&] { run_bteq_step(script_, context_); });
    }
  }

 private:
  void find_script(const ObjectReader& options) {
    origin_ = options.text("file", "\"sql\"");
    if (context_.attachment() != nullptr) script_ = *context_.attachment();
    if (options.has("sql")) script_ = join(options.texts("sql"), "\n;\n") + "\n;";
    if (!is_bteq(script_)) script_.clear();
  }

  void with_origin(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      fail("{}: {}", origin_, error.what());
    }
  }

  StepContext& context_;
  UserSql sql_;
  std::string script_;  // if it is BTEQ's
  std::string origin_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::SqlStep>(); }
