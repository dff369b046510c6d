#include "schedule/admission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "schedule/successors.hpp"

namespace etl {
namespace {

using Outcome = Verdict::Outcome;

// The accepted delivery that a new one corrects, if it is not simply the next part.
const Part* corrected_part(const Run& run, const Part& part, int expected) {
  std::vector<const Part*> accepted;
  for (const Part& each : run.parts) {
    if (each.source == part.source) accepted.push_back(&each);
  }
  // Senders may give every part the same names, so names mean a correction only where one is plainly wanted.
  const Part* failed = run.status == Status::Failed ? run.next_part() : nullptr;
  if (failed != nullptr && failed->source == part.source && failed->files == part.files) return failed;
  if (static_cast<int>(accepted.size()) < expected) return nullptr;
  const auto namesake =
      std::find_if(accepted.rbegin(), accepted.rend(), [&](auto* p) { return p->files == part.files; });
  if (namesake != accepted.rend()) return *namesake;
  return failed != nullptr && failed->source == part.source ? failed : accepted.back();
}

// Whether the source may deliver any number of times for the run, so that only a file's name tells a correction.
// Of an imported run it is not known which sources have delivered.
bool is_open_ended(const Job& job, const Run& run, const Part& part) {
  return job.source(part.source)->optional ||
         (run.origin == kImported && run.status == Status::Done && !run.parts.empty() &&
          static_cast<int>(run.parts.size()) < job.expected_deliveries());
}

// Two sources may use one name. But an import can only guess which of them brought a file.
const Part* part_sharing_a_name(const Run& run, const Part& part) {
  const std::set<std::string_view> names(part.files.begin(), part.files.end());
  const auto found = std::ranges::find_if(run.parts, [&](const Part& each) {
    return (each.source == part.source || run.origin == kImported) &&
           std::ranges::any_of(each.files, [&](const std::string& name) { return names.contains(name); });
  });
  return found == run.parts.end() ? nullptr : &*found;
}

// Opens a done run for one more delivery. What it has processed stays so, in the same generation.
void reopen_for_addition(RunBook& book, RunKey key) {
  const Run before = *book.find(key);
  Run& run = book.open(key, kAddition);
  run.generation = before.generation;
  run.begun = before.begun;
  run.parts = before.parts;
}

std::optional<std::string> reason_to_bypass(const World& world, RunKey key) {
  const Job& job = world.job(key.job);
  const std::optional<Date> newest = world.states[key.job].done.last();
  if (world.run(key) != nullptr) return std::nullopt;
  if (key.date > world.today() + 1) return fmt::format("{} is after tomorrow", key.date.iso());
  if (!(*world.node(key.job).allowed)(key.date))
    return fmt::format("{} is not due on {} by its frequency or calendar", job.name, key.date.iso());
  if (key.date < newest && job.order != Order::Any) {
    return fmt::format("{} is older than {}, the newest date that {} has done", key.date.iso(), newest->iso(),
                       job.name);
  }
  if (world.status(key) != Status::Done && !can_be_created(world, key)) return world.label(key) + " was skipped";
  return std::nullopt;
}

}  // namespace

Verdict judge_delivery(const RunBook& book, RunKey key, const Part& part, bool insist) {
  const World& world = book.world();
  const Status status = world.status(key);
  const std::optional<Run> run = book.find(key);
  const Job& job = world.job(key.job);
  const bool open_ended = run && is_open_ended(job, *run, part);
  const Part* corrected = open_ended ? part_sharing_a_name(*run, part)
                          : run      ? corrected_part(*run, part, job.source(part.source)->parts)
                                     : nullptr;
  const bool addition = open_ended && corrected == nullptr && !part.files.empty();
  const bool has_run = !addition && (status == Status::Done || (run && run->again && status != Status::Failed));
  Verdict verdict{.correction = corrected != nullptr || has_run, .addition = addition};
  if (corrected != nullptr) verdict.replaces = corrected->id;

  // An attempt without a delivery would otherwise count as this one's.
  if (status == Status::Running && (verdict.correction || run->next_part() == nullptr)) {
    verdict.outcome = Outcome::Wait;
    verdict.reason =
        fmt::format("{}{} is running", verdict.correction ? "it is a correction, and " : "", world.label(key));
  } else if (insist) {
    return verdict;
  } else if (has_run) {
    verdict.outcome = Outcome::Duplicate;
    verdict.reason =
        fmt::format("it is a correction, but {} is already done; accept it to run that date again", world.label(key));
  } else if (auto reason = reason_to_bypass(world, key)) {
    verdict = {Outcome::Bypass, std::move(*reason)};
  }
  return verdict;
}

void admit_delivery(RunBook& book, RunKey key, Part part, const Verdict& verdict, bool insist) {
  const Run* existing = book.world().run(key);
  const bool failed_without_files =
      existing != nullptr && existing->parts.empty() && (existing->begun || existing->status == Status::Failed);
  if (verdict.addition && book.world().status(key) == Status::Done) {
    reopen_for_addition(book, key);
  } else if (existing == nullptr || verdict.replaces || failed_without_files) {
    book.open(key, insist ? "operator" : "delivery", existing != nullptr ? existing->options : RunOptions{});
  }
  Run& run = book.run(key);
  if (run.parts.empty() && !run.options.forced) run.as_is = false;
  const auto replaced = std::ranges::find(run.parts, verdict.replaces.value_or(-1), &Part::id);
  if (replaced != run.parts.end()) {
    *replaced = std::move(part);
  } else {
    run.parts.push_back(std::move(part));
  }
  book.save(key);
  skip_if_ruled_out(book, key);
}

}  // namespace etl
