// The step "sql": statements from the job or from a file.

#include "host/builtin.hpp"
#include "host/user_sql.hpp"

namespace etl::data {
namespace {

class SqlStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_WRITES_WAREHOUSE;
  static std::vector<std::string_view> keys() { return {"sql", "file", "transaction"}; }

  SqlStep(StepContext& context, const ObjectReader& options)
      : context_(context),
        sql_(UserSql::from_option_or_file(context, options, "sql", options.flag("transaction", true))) {}

  void run() { context_.result.counts = sql_.run(context_); }

 private:
  StepContext& context_;
  UserSql sql_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::SqlStep>(); }
