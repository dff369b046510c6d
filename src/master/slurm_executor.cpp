#include "master/slurm_executor.hpp"

#include <algorithm>
#include <csignal>

#include "api/secrets.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "master/node_orders.hpp"

namespace etl {
namespace {

constexpr const char* kTokenStart = "etl-";
constexpr Millis kVisitInterval = 50;
// A job that has just reported its end needs a moment to leave the queue.
constexpr Millis kTimeToLeave = 5 * kSecond;
constexpr std::size_t kCancelsInPoll = 50;
// The front of the queue may start between two polls. The rest is not worth a file server's time.
constexpr int kPendingVisited = 32;

void remove_or_leave(const SharedFolder& folder) {
  try {
    folder.remove();
  } catch (const std::exception& error) {
    log_warning("{}; the next master removes it", error.what());
  }
}

// What is left is found again as a stray.
void cancel_or_leave(const Slurm& slurm, const std::vector<std::string>& names) {
  try {
    for (const std::string& name : names) slurm.cancel(name);
  } catch (const Error& error) {
    log_info("cannot cancel a job in Slurm: {}", error.what());
  }
}

// Runs `work` on another thread and hands its result to `done` on the loop. The work may outlive the executor.
template <typename Work, typename Done>
void off_loop(EventLoop& loop, Work work, Done done) {
  const auto result = std::make_shared<decltype(work())>();
  loop.in_background([result, work = std::move(work)]() mutable { *result = work(); },
                     [result, done = std::move(done)] { done(std::move(*result)); });
}

}  // namespace

// A copy of a home has the same id, so the path is part of the prefix.
SlurmExecutor::SlurmExecutor(EventLoop& loop, const Home& home, const std::string& home_id, const Settings& settings,
                             Listener listener)
    : loop_(loop),
      settings_(settings),
      folder_(home.cluster() / "attempts"),
      prefix_(kTokenStart + digest_of(home_id + home.root().native()).substr(0, 10) + "-"),
      slurm_(settings.cluster.commands),
      listener_(std::move(listener)),
      poll_timer_(loop, [this] { poll(); }),
      visit_timer_(loop, [this] { visit(); }) {}

std::string SlurmExecutor::new_token() const { return prefix_ + random_name(); }

void SlurmExecutor::expect(std::int64_t attempt, const std::string& token, const Placement& placement) {
  attempts_[attempt] = {.token = token, .placement = placement};
}

void SlurmExecutor::adopt(std::int64_t attempt, const std::string& token) {
  attempts_[attempt] = {.token = token, .phase = Phase::Sent, .has_folder = true};
  poll_timer_.ring_within(0);
  visit_timer_.ring_within(0);
}

void SlurmExecutor::clear_away_others() {
  std::set<std::string> known;
  for (const auto& entry : attempts_) known.insert(entry.second.token);
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent)) {
    if (!known.contains(entry.path().filename())) to_remove_.push_back(entry.path().filename());
  }
  if (to_remove_.empty()) return;
  last_poll_needed_ = 1;
  poll_timer_.ring_within(0);
  visit_timer_.ring_within(0);
}

std::string SlurmExecutor::describe(std::int64_t attempt) const {
  const RemoteAttempt& remote = attempts_.at(attempt);
  const auto deferral = deferrals_.find(remote.placement.partition);
  if (outage_.empty() && deferral != deferrals_.end() && !remote.job && remote.journal.node.empty())
    return "waits, as Slurm takes no more jobs for now: " + deferral->second;
  return remote.describe(outage_);
}

void SlurmExecutor::start(std::int64_t attempt, const std::string& title, WorkOrder order) {
  RemoteAttempt& remote = attempts_.at(attempt);
  remote.title = title;
  remote.order = std::make_shared<WorkOrder>(std::move(order));
  unsent_.insert(attempt);
  submit_next();
}

void SlurmExecutor::signal(std::int64_t attempt, int signal) {
  RemoteAttempt& remote = attempts_.at(attempt);
  remote.stopping = true;
  // Never handed to Slurm, so there is nobody to wait for.
  remote.abandoned = remote.abandoned || signal == SIGKILL || !remote.has_folder;
  unsent_.erase(attempt);
  to_cancel_.insert(remote.token);
  poll_timer_.ring_within(0);
  visit_timer_.ring_within(0);
}

Journal SlurmExecutor::read(std::int64_t attempt) const {
  const RemoteAttempt& remote = attempts_.at(attempt);
  Journal journal = remote.journal;
  journal.add_progress(folder_of(remote.token).progress_file());
  if (journal.job.empty() && remote.job) journal.job = remote.job->id;
  return journal;
}

void SlurmExecutor::forget(std::int64_t attempt) {
  const RemoteAttempt remote = std::move(attempts_.extract(attempt).mapped());
  to_remove_.push_back(remote.token);
  visit_timer_.ring_within(kVisitInterval);
  if (!remote.has_folder || !remote.refusal.empty()) return;
  last_poll_needed_ = polls_ + 1;
  poll_timer_.ring_within(settings_.cluster.poll);
}

void SlurmExecutor::submit_next() {
  if (submitting_ || !outage_.empty()) return;
  const auto next = std::ranges::find_if(
      unsent_, [&](std::int64_t each) { return !resting_.contains(attempts_.at(each).placement.partition); });
  if (next == unsent_.end()) return;
  submitting_ = true;
  const std::int64_t attempt = unsent_.extract(next).value();
  RemoteAttempt& remote = attempts_.at(attempt);
  remote.phase = Phase::Sending;
  const SharedFolder folder = folder_of(remote.token);
  BatchJob job{
      remote.token,
      remote.title,
      remote.placement,
      {install_prefix() / "bin/etlslave", kOnNodeOption, folder.path(), std::to_string(settings_.cluster.file_delay)},
      folder.output_file()};
  const auto order = std::exchange(remote.has_folder, true) ? nullptr : remote.order;
  off_loop(
      loop_,
      [slurm = slurm_, job = std::move(job), folder, order, cluster = settings_.cluster,
       settings = settings_.for_nodes] {
        try {
          if (order) folder.create(order_for_node(*order, folder, cluster).serialise(), settings);
          return slurm.submit(job);
        } catch (const std::exception& error) {
          return Slurm::Submission{Slurm::Submission::Outcome::Refused, error.what()};
        }
      },
      [this, attempt](const Slurm::Submission& submission) { note_submission(attempt, submission); });
}

void SlurmExecutor::note_submission(std::int64_t attempt, const Slurm::Submission& submission) {
  using Outcome = Slurm::Submission::Outcome;
  submitting_ = false;
  RemoteAttempt& remote = attempts_.at(attempt);
  const bool deferred = submission.outcome == Outcome::Deferred;
  deferrals_.erase(remote.placement.partition);
  if (deferred) {
    deferrals_[remote.placement.partition] = submission.text;
    resting_.insert(remote.placement.partition);
  }
  remote.phase = deferred || submission.outcome == Outcome::Unreachable ? Phase::Unsent : Phase::Sent;
  remote.first_poll = polls_ + 1;
  if (remote.phase == Phase::Sent) remote.order.reset();
  if (submission.outcome == Outcome::Taken) remote.job = SlurmJob{submission.text, "PENDING"};
  if (submission.outcome == Outcome::Refused) remote.refusal = submission.text;
  // Should it have arrived after all, only one of the two jobs can claim the attempt.
  if (remote.phase == Phase::Unsent && !remote.stopping) unsent_.insert(attempt);
  if (submission.outcome == Outcome::Unreachable) note_outage(submission.text);
  poll_timer_.ring_within(settings_.cluster.poll);
  visit_timer_.ring_within(kVisitInterval);
  submit_next();
}

void SlurmExecutor::poll() {
  if (polling_ || (attempts_.empty() && strays_.empty() && polls_ >= last_poll_needed_)) return;
  polling_ = true;
  ++polls_;
  std::vector<std::string> cancels;
  while (outage_.empty() && !to_cancel_.empty() && cancels.size() < kCancelsInPoll)
    cancels.push_back(to_cancel_.extract(to_cancel_.begin()).value());
  off_loop(
      loop_,
      [slurm = slurm_, cancels]() -> std::pair<Queue, std::string> {
        try {
          cancel_or_leave(slurm, cancels);
          return {slurm.list(kTokenStart), ""};
        } catch (const std::exception& error) {
          return {{}, error.what()};
        }
      },
      [this](std::pair<Queue, std::string> answer) {
        polling_ = false;
        answer.second.empty() ? note_queue(std::move(answer.first)) : note_outage(answer.second);
        poll_timer_.ring_within(outage_.empty() && !to_cancel_.empty() ? 0 : settings_.cluster.poll);
      });
}

// No answer is not "no jobs": every attempt stays as it is.
void SlurmExecutor::note_outage(const std::string& problem) {
  last_poll_needed_ = polls_ + 1;
  if (std::exchange(outage_, problem).empty())
    listener_.trouble("Slurm's controller does not answer, so jobs wait for it; running ones go on: " + problem);
}

void SlurmExecutor::note_queue(Queue queue) {
  if (!std::exchange(outage_, "").empty()) log_info("Slurm's controller answers again");
  for (auto& [attempt, remote] : attempts_) {
    auto entry = queue.extract(remote.token);
    if (remote.phase == Phase::Unsent && entry) {
      remote.phase = Phase::Sent;
      unsent_.erase(attempt);
    }
    if (remote.phase != Phase::Sent || polls_ < remote.first_poll) continue;
    remote.vanished = entry.empty();
    if (entry) remote.job = std::move(entry.mapped());
  }
  std::map<std::string, Millis> strays;
  for (const auto& [name, job] : queue) {
    if (!name.starts_with(prefix_) || job.is_over() || job.state == "COMPLETING") continue;
    const Millis since =
        strays_.contains(name) ? strays_[name] : steady_clock() - (job.is_pending() ? kTimeToLeave : 0);
    const bool due = steady_clock() - since >= kTimeToLeave;
    if (due) to_cancel_.insert(name);
    strays[name] = due ? steady_clock() : since;
  }
  strays_ = std::move(strays);
  resting_.clear();
  visit_timer_.ring_within(0);
  submit_next();
}

void SlurmExecutor::visit() {
  if (visiting_) return;
  std::vector<RemoteAttempt::Visit> visits;
  int pending = 0;
  for (const auto& [attempt, remote] : attempts_) {
    if (remote.phase == Phase::Sending || remote.phase == Phase::Ended) continue;
    const bool stop = remote.stopping && !remote.stop_written;
    const bool seal = remote.should_seal();
    const bool queued = remote.records == 0 && remote.job && remote.job->is_pending();
    if (stop || seal || (remote.has_folder && (!queued || ++pending <= kPendingVisited)))
      visits.push_back({attempt, folder_of(remote.token), remote.records, stop, seal});
  }
  if (visits.empty() && to_remove_.empty()) return;
  visiting_ = true;
  off_loop(
      loop_,
      [visits = std::move(visits), folder = folder_, tokens = std::exchange(to_remove_, {})]() mutable {
        for (const std::string& token : tokens) remove_or_leave(SharedFolder(folder / token));
        for (RemoteAttempt::Visit& each : visits) each.make();
        return std::move(visits);
      },
      [this, began = steady_clock()](const std::vector<RemoteAttempt::Visit>& made) {
        visiting_ = false;
        // A slow file server, or a great many attempts, get fewer visits.
        visit_timer_.ring_within(std::clamp(10 * (steady_clock() - began), kVisitInterval, kSecond));
        for (const RemoteAttempt::Visit& each : made) note_visit(each);
      });
}

void SlurmExecutor::note_visit(const RemoteAttempt::Visit& visit) {
  const auto found = attempts_.find(visit.attempt);
  // One that is being sent again is read again afterwards.
  if (found == attempts_.end() || found->second.phase == Phase::Sending) return;
  RemoteAttempt& remote = found->second;
  if (!visit.problem.empty()) {
    if (std::exchange(folder_problem_, visit.problem).empty()) listener_.trouble(visit.problem + "; it is tried again");
    return;
  }
  const bool had_begun = !remote.journal.node.empty();
  for (const std::string& record : visit.records) remote.journal.add(record);
  remote.records += visit.records.size();
  remote.stop_written = remote.stop_written || visit.stop;
  remote.output = visit.output;
  if (!had_begun && !remote.journal.node.empty()) listener_.began(visit.attempt);
  if (!visit.closed && !remote.has_own_verdict()) return;
  remote.phase = Phase::Ended;
  folder_problem_.clear();
  unsent_.erase(visit.attempt);
  listener_.ended(visit.attempt);
}

}  // namespace etl
