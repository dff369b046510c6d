// The step "wait": until files are there and whole, or a table or a query has a row.

#include "base/text.hpp"
#include "host/builtin.hpp"
#include "host/user_sql.hpp"
#include "transfer/local_files.hpp"
#include "transfer/waiting.hpp"
#include "warehouse/table.hpp"

namespace etl::transfer {
namespace {

class WaitStep {
 public:
  // It connects by itself, as within one transaction it might never see what others commit.
  static constexpr std::uint32_t kFlags = ETL_REPEATABLE;
  static std::vector<std::string_view> keys() {
    return {"files", "table", "query", "file", "at_most", "every", "settle"};
  }

  WaitStep(data::StepContext& context, const ObjectReader& options)
      : context_(context),
        patterns_(options.texts("files")),
        table_(options.text("table")),
        limit_(options.duration("at_most", kHour)),
        every_(options.duration("every", patterns_.empty() ? 10 * kSecond : 250)),
        settle_(options.duration("settle", context.settings.settle)) {
    if (patterns_.empty() != (options.has("table") || options.has("query") || options.has("file")))
      options.reject("files", R"(or "table" or "query" must say what to wait for, and only one of them)");
    if (every_ <= 0) options.reject("every", "must be more than nothing");
    if (patterns_.empty() && options.has("settle")) options.reject("settle", R"(is only for "files")");
    if (patterns_.empty()) query_.emplace(context, options, "table");
  }

  void run() {
    context_.witness.ran("SELECT 1");  // for lineage: it writes no table
    std::string reason;
    const auto ready = [&] {
      const std::string now = query_ ? missing_rows() : missing_files();
      if (!now.empty() && now != reason) context_.log("waiting: {}", now);
      reason = now;
      return now.empty();
    };
    const Millis start = steady_clock();
    if (!wait_until(ready, every_, limit_)) fail("gave up after {}: {}", format_duration(limit_), reason);
    context_.result.message = "waited " + format_duration(steady_clock() - start);
  }

 private:
  std::string missing_files() {
    std::vector<fs::path> files;
    for (const std::string& given : patterns_) {
      const fs::path pattern = context_.request.home / context_.parameters.expand(given);
      const std::vector<fs::path> found = matching_files(pattern);
      if (found.empty()) return "there is no file " + pattern.native();
      files.insert(files.end(), found.begin(), found.end());
    }
    return stillness_.holds(files, settle_) ? "" : "the files must stay unchanged for " + format_duration(settle_);
  }

  std::string missing_rows() {
    const std::unique_ptr<data::Connection> connection = data::connect(context_.connection_settings());
    if (!table_.empty()) {
      const std::string name = context_.parameters.expand(table_);
      const std::string table = data::table_sql(*connection, name);
      if (!data::table_answers(*connection, table)) return "there is no table " + name;
      return connection->has_rows(table) ? "" : fmt::format("the table {} is empty", name);
    }
    connection->begin_reading();
    data::TextRows rows;
    const bool found = connection->stream(query_->render(*connection, context_.parameters))->next(rows);
    return found ? "" : "the query gives no row";
  }

  data::StepContext& context_;
  std::vector<std::string> patterns_;
  std::string table_;
  Millis limit_;
  Millis every_;
  Millis settle_;
  std::optional<data::UserQuery> query_;
  Stillness stillness_;
};

}  // namespace
}  // namespace etl::transfer

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::transfer::WaitStep>(); }
