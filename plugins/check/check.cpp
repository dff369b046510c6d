// The step "check": tests of the data. All of them run, so that one failure does not hide the next.

#include "base/text.hpp"
#include "host/builtin.hpp"
#include "tests.hpp"

namespace etl::data {
namespace {

class CheckStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_READS_WAREHOUSE | ETL_REPEATABLE;
  static std::vector<std::string_view> keys() { return {"checks", "table"}; }

  CheckStep(StepContext& context, const ObjectReader& options) : context_(context) {
    const auto keys = all_keys({kTestKinds, {"name", "table", "where", "tolerance", "on_failure"}});
    for (const Json* item : options.items("checks")) {
      const std::string number = fmt::format("check {}", checks_.size() + 1);
      const ObjectReader entry(*item, number, keys);
      checks_.push_back({entry.text("name", number), read_test(entry, options.text("table")),
                         entry.choice("on_failure", {"fail", "warn"}) == 1});
    }
    if (checks_.empty()) options.reject("checks", "must list at least one check");
  }

  void run() {
    std::vector<std::string> failures;
    for (const Check& check : checks_) {
      Finding finding;
      try {
        finding = check.test(context_);
      } catch (const Error& error) {
        fail("{}: {}", check.name, error.what());
      }
      const std::string text = check.name + ": " + finding.text;
      if (!finding.passed && check.only_warns) {
        context_.warn(text);
        continue;
      }
      context_.log("{} {}", finding.passed ? "passed" : "FAILED", text);
      if (!finding.passed) failures.push_back(text);
    }
    if (!failures.empty()) throw Error(join(failures, "; "));
    context_.result.message = fmt::format("{} of {} passed", checks_.size() - context_.result.warnings.size(),
                                          counted(std::ssize(checks_), "check"));
  }

 private:
  struct Check {
    std::string name;
    Test test;
    bool only_warns;
  };

  StepContext& context_;
  std::vector<Check> checks_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::CheckStep>(); }
