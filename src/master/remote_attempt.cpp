#include "master/remote_attempt.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

std::string first_words_of(const fs::path& file) {
  std::string text(1000, '\0');
  text.resize(fs::exists(file) ? read_some(open_file(file, O_RDONLY).get(), text.data(), text.size(), file) : 0);
  return std::string(trim(text));
}

// Slurm itself cancels a job that its node will not take, as when a crash has made it give out a number twice.
bool failed_to_launch(const RemoteAttempt& attempt) {
  return attempt.job && attempt.job->state == "CANCELLED" && !attempt.job->node.empty() && attempt.journal.node.empty();
}

std::string cause_of_end(const RemoteAttempt& attempt) {
  if (!attempt.job || attempt.vanished) return "Slurm has no record of its job";
  const SlurmJob& job = *attempt.job;
  const std::string node = attempt.journal.node.empty() ? job.node : attempt.journal.node;
  if (!job.is_over()) return fmt::format("node {} did not report its end", node);
  if (job.state == "NODE_FAIL") return fmt::format("node {} failed or was cut off", node);
  if (failed_to_launch(attempt)) return fmt::format("node {} could not launch Slurm job {}", node, job.id);
  if (job.state == "CANCELLED") return fmt::format("Slurm job {} was cancelled", job.id);
  if (job.state == "TIMEOUT") return fmt::format("Slurm job {} reached its time limit", job.id);
  if (job.state == "OUT_OF_MEMORY") return fmt::format("Slurm job {} ran out of memory", job.id);
  return fmt::format("Slurm job {} ended as {} ({}) on {}", job.id, job.state, job.reason, node);
}

}  // namespace

void RemoteAttempt::Visit::make() noexcept {
  try {
    // Taking the claim ourselves stops an attempt that has not begun, with no help from Slurm.
    if (stop && first == 0 && folder.publish(0, "")) seal = true;
    if (stop && !seal) write_file(folder.stop_file(), "");
    records = seal ? folder.seal(first) : folder.read(first);
    if (seal) output = first_words_of(folder.output_file());
    closed = seal;
  } catch (const std::exception& error) {
    problem = error.what();
  }
}

bool RemoteAttempt::has_own_verdict() const {
  return journal.ending == Ending::Done || journal.ending == Ending::Failed || (journal.ending && stopping);
}

// Slurm's exit codes count for nothing: it shows 0 for a job whose node failed, and for one cancelled in the queue.
AttemptEnd RemoteAttempt::conclude() const {
  using Kind = AttemptEnd::Kind;
  const std::string cause = cause_of_end(*this);
  AttemptEnd end = end_of(journal, cause);
  if (has_own_verdict()) return end;
  if (!refusal.empty() && journal.node.empty()) return {Kind::Failed, 0, "cannot be submitted to Slurm: " + refusal};
  const std::string state = job && !vanished ? job->state : "";
  const bool ran_to_end = state == "COMPLETED" || state == "FAILED";
  if (journal.ending && !ran_to_end) end.message += "; " + cause;
  if (end.kind == Kind::Unknown) return end;
  if (state == "CANCELLED" && !failed_to_launch(*this)) end.kind = Kind::Killed;
  if (state == "TIMEOUT" || state == "DEADLINE" || state == "OUT_OF_MEMORY") end.kind = Kind::Failed;
  if (ran_to_end && journal.node.empty()) {
    const char* guess = "it left no output, so check that the node shares DATA under the same path and user";
    return {Kind::Failed, 0, fmt::format("etlslave did not start: {}: {}", cause, output.empty() ? guess : output)};
  }
  return end;
}

std::string RemoteAttempt::describe(const std::string& outage) const {
  const std::string silence = "Slurm's controller does not answer: " + outage;
  if (!journal.node.empty())
    return fmt::format("is running on {} as Slurm job {}{}", journal.node, journal.job,
                       outage.empty() ? "" : "; " + silence);
  if (!outage.empty()) return "waits, as " + silence;
  if (!job) return "is being submitted to Slurm";
  if (!job->is_pending()) return fmt::format("is starting on {} as Slurm job {}", job->node, job->id);
  return fmt::format("waits in Slurm's queue as job {}{}", job->id,
                     job->reason.empty() || job->reason == "None" ? "" : ": " + job->reason);
}

}  // namespace etl
