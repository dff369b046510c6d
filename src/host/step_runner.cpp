#include "host/step_runner.hpp"

#include <system_error>

#include "base/text.hpp"
#include "host/failure_facts.hpp"
#include "host/markers.hpp"
#include "host/plugin_host.hpp"
#include "step/lease.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/commit.hpp"

namespace etl::data {
namespace {

bool speaks_of_full_disk(std::string_view message) {
  return message.find(std::generic_category().message(ENOSPC)) != std::string_view::npos ||
         message.find(std::generic_category().message(EDQUOT)) != std::string_view::npos;
}

class StepRunner {
 public:
  StepRunner(const StepRequest& request, const Settings& settings, const Reporter& reporter)
      : request_(request), context_(request, settings, reporter), result_(context_.result) {}

  StepResult run() {
    try {
      PluginHost plugin(context_);
      plugin.check();
      plugin.has_flag(ETL_WRITES_WAREHOUSE) ? run_in_transaction(plugin) : run_outside(plugin);
    } catch (const std::exception& error) {
      note_failure(error.what());
    }
    if (result_.outcome == StepOutcome::Done && result_.message.empty())
      result_.message = describe_counts(result_.counts);
    return result_;
  }

 private:
  bool in_job() const { return !request_.key.job.empty(); }

  void open_connection() {
    connection_ = connect(context_.connection_settings());
    connection_->on_notice = context_.reporter.log;
    context_.connection = connection_.get();
  }

  // Whether what an earlier attempt left decides the outcome.
  bool settled_by(const std::optional<Attempt>& earlier) {
    if (!earlier) return false;
    // As after the store was restored from a backup, and gave out a generation a second time.
    if (earlier->done && earlier->delivered != delivered_) {
      fail("this step has already run for this date and generation, but with other files; rerun the job for the date");
    }
    if (earlier->done) {
      context_.log("an earlier attempt completed this step, so it is not repeated");
      result_ = {.outcome = StepOutcome::Done,
                 .counts = earlier->counts,
                 .detail = result_.detail,

                 .recognised = true};
      return true;
    }
    partly_done_ = true;
    if (request_.idempotent) return false;
    result_ = {StepOutcome::Interrupted,
               "an earlier attempt was cut off after part of this step may have taken effect; look at what it did, "
               "then rerun the job, or declare the step \"idempotent\""};
    return true;
  }

  void run_in_transaction(PluginHost& plugin) {
    open_connection();
    if (in_job()) context_.ledger = &ledger_.emplace(*connection_, request_.key, request_.fence, request_.lease);
    std::optional<Attempt> earlier = ledger_ ? ledger_->open() : std::nullopt;
    if (settled_by(earlier)) return;
    plugin.prepare();
    for (connection_->begin(); ledger_ && !ledger_->claim(earlier.has_value(), delivered_); connection_->begin()) {
      connection_->rollback();
      earlier = ledger_->find();
      if (settled_by(earlier)) return;
    }
    claimed_ = true;
    plugin.run();
    throw_if_cancelled();
    if (context_.left_transaction) connection_->begin();
    if (ledger_) ledger_->finish(result_.counts);
    try {
      connection_->commit();
    } catch (const UnansweredCommit& error) {
      if (!committed_after_all()) throw;
      context_.log("{}; but the ledger shows that it did", error.what());
    }
    result_.outcome = StepOutcome::Done;
    complete_facts();
  }

  // A no is not final, for the server may still be at work on the commit. A retry would wait for that.
  bool committed_after_all() {
    if (!ledger_) return false;
    try {
      // The plugin may still refer to the old one.
      lost_connection_ = std::exchange(connection_, connect(context_.connection_settings()));
      const std::optional<Attempt> found = Ledger(*connection_, request_.key).find();
      return found && found->done && found->delivered == delivered_;
    } catch (const Error& error) {
      context_.log("cannot ask the ledger whether the step committed: {}", error.what());
      return false;
    }
  }

  void run_outside(PluginHost& plugin) {
    std::optional<Marker> marker;
    if (in_job() && !plugin.has_flag(ETL_REPEATABLE)) marker.emplace(Home(request_.home), request_.key);
    if (marker && settled_by(marker->find())) return;
    if (plugin.has_flag(ETL_READS_WAREHOUSE)) open_connection();
    plugin.prepare();
    if (marker) marker->write({.delivered = delivered_});
    // After the marker, so that either the successor sees that, or this attempt sees that it has one.
    require_lease(request_.lease);
    partly_done_ = marker.has_value();
    if (connection_) connection_->begin_reading();
    plugin.run();
    if (marker) marker->write({true, result_.counts, delivered_});
    result_.outcome = StepOutcome::Done;
    complete_facts();
  }

  // The catalogue is asked outside the step's transaction, which a failed query would spoil.
  void complete_facts() {
    try {
      if (connection_ && !claimed_) connection_->rollback();
      result_.facts = context_.witness.facts(connection_.get());
      // So that they reach the master even if nobody is left to take the answer.
      if (context_.reporter.facts) context_.reporter.facts(result_.facts);
    } catch (const std::exception& error) {
      context_.log("cannot describe the step for lineage: {}", error.what());
    }
  }

  // Returns the step's ledger row as the rollback leaves it.
  std::optional<Attempt> roll_back() {
    const Uninterrupted cleaning;
    connection_->rollback();
    if (context_.after_failure) {
      try {
        connection_->begin();
        context_.after_failure();
        if (ledger_) ledger_->pass_fence();
        connection_->commit();
      } catch (const Error& error) {
        context_.warn(error.what());
        connection_->rollback();
      }
    }
    return ledger_ ? ledger_->find() : std::nullopt;
  }

  void note_failure(const std::string& reason) {
    result_.message = reason;
    partly_done_ = partly_done_ || context_.left_transaction;
    try {
      const std::optional<Attempt> left = claimed_ ? roll_back() : std::nullopt;
      // Only the answer to the commit was lost, or another attempt has done the step since.
      if (left && left->done && left->delivered == delivered_ && settled_by(left)) return;
      if (left && !partly_done_)
        result_.message += "; the database had already committed part of the step, as DDL makes some do";
      partly_done_ = partly_done_ || left;
      if (connection_) result_.facts = facts_of_failure(request_, *connection_);
    } catch (const std::exception& error) {
      // The server rolls back for a lost connection, and the next attempt learns from the ledger what is left.
      context_.log("cannot ask the database how the step ended: {}", error.what());
    }
    if (!partly_done_) std::erase_if(result_.counts, [](const auto& count) { return count.first != "rejected"; });
    result_.outcome = partly_done_ ? StepOutcome::Interrupted : StepOutcome::Failed;
    result_.out_of_space = !partly_done_ && speaks_of_full_disk(reason);
  }

  const StepRequest& request_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Connection> lost_connection_;
  std::optional<Ledger> ledger_;
  StepContext context_;
  StepResult& result_;
  std::string delivered_ = fingerprint(request_.files);
  bool claimed_ = false;
  bool partly_done_ = false;
};

}  // namespace

StepResult run_step(const StepRequest& request, const Settings& settings, const Reporter& reporter) {
  return StepRunner(request, settings, reporter).run();
}

std::string check_step(const StepCheck& step, const fs::path& home, const Settings& settings) {
  const StepRequest request{.step = step, .home = home};
  StepContext context(request, settings, {[](std::string_view) {}, [](std::int64_t, double) {}});
  try {
    PluginHost(context).check();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string describe_counts(const Counts& counts) {
  std::vector<std::string> parts;
  Counts others = counts;
  for (const char* name : {"read", "inserted", "updated", "deleted", "unchanged", "duplicate", "rejected"}) {
    const auto count = others.extract(name);
    if (count && (count.mapped() != 0 || count.key() == "read"))
      parts.push_back(fmt::format("{} {}", count.mapped(), name));
  }
  for (const auto& [name, count] : others) parts.push_back(fmt::format("{} {}", count, name));
  return join(parts, ", ");
}

}  // namespace etl::data
