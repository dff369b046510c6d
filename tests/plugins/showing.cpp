// Shows a detail, waits for the file "go" in the home, shows another, and then crashes if its option "crash" says so.

#include <csignal>
#include <thread>

#include "host/builtin.hpp"

namespace etl::data {
namespace {

class ShowingStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_REPEATABLE;
  static std::vector<std::string_view> keys() { return {"crash"}; }

  ShowingStep(StepContext& context, const ObjectReader& options) : context_(context), crashes_(options.flag("crash")) {}

  void run() {
    context_.show_detail("first");
    while (!fs::exists("go")) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    context_.show_detail("last");
    if (crashes_) {
      std::signal(SIGABRT, SIG_DFL);  // past a sanitizer's handler
      std::raise(SIGABRT);
    }
  }

 private:
  StepContext& context_;
  bool crashes_;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::ShowingStep>(); }
