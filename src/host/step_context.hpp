#pragma once

#include <functional>
#include <string_view>

#include "home/settings.hpp"
#include "host/ledger.hpp"
#include "host/witness.hpp"
#include "step/protocol.hpp"

namespace etl::data {

// Where a step's log and progress go.
struct Reporter {
  std::function<void(std::string_view line)> log;
  // The fraction is negative if unknown.
  std::function<void(std::int64_t rows, double fraction)> progress;
  // These two may be empty.
  std::function<void(const Json& detail)> detail;
  std::function<void(const Json& facts)> facts;
};

// All that one step can reach. Plugins see it through the SDK's table; the built-in ones, which are released with the
// host, use it directly. A request with no job is a step run by hand, which keeps no ledger.
struct StepContext {
  StepContext(const StepRequest& request, const Settings& settings, Reporter reporter);

  const StepRequest& request;
  const Settings& settings;
  const Parameters parameters;
  const Reporter reporter;
  mutable Witness witness{request};

  Connection* connection = nullptr;
  Ledger* ledger = nullptr;
  bool left_transaction = false;
  StepResult result;
  // Runs after the rollback, in a transaction of its own.
  std::function<void()> after_failure;

  std::string connection_name() const;
  // These throw if the step has none.
  Connection& warehouse() const;
  const ConnectionSettings& connection_settings() const;
  Date date() const;

  // The text that the option "file" stands for, or null.
  const std::string* attachment() const;
  fs::path scratch_folder() const;
  void warn(const std::string& message);
  // Shows operators how the step is getting on. Call it about twice a second, from one thread at a time.
  void show_detail(Json detail);
  // Commits the ledger row as started. From then on each statement commits itself.
  void leave_transaction();

  template <typename... Args>
  void log(fmt::format_string<Args...> format, Args&&... args) const {
    reporter.log(fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace etl::data
