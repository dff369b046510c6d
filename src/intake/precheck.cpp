#include "intake/precheck.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "spool/mounts.hpp"
#include "spool/move.hpp"

namespace etl {
namespace {

constexpr std::size_t kMostTrials = 4;
constexpr Millis kTryAgainAfter = 5 * kSecond;

// Senders must be able to write to it. By the umask, since under systemd chmod could not keep the setgid bit.
void make_folder_like(const fs::path& folder, const fs::path& model) {
  struct stat status{};
  if (fs::exists(folder) || ::stat(model.c_str(), &status) != 0) return;
  make_folders_durably((folder / "").parent_path().parent_path());
  const mode_t mask = ::umask(~status.st_mode & 0777);
  make_folders_durably(folder);
  ::umask(mask);
  // EPERM is for a group that we are not in.
  if (::chown(folder.c_str(), static_cast<uid_t>(-1), status.st_gid) != 0 && errno != EPERM)
    fail_errno("cannot set the group of {}", folder.native());
}

}  // namespace

std::unique_ptr<Precheck> Precheck::if_wanted(Daemon& daemon, MasterClient& master, Timer& timer) {
  const Home& home = daemon.home();
  const std::string given = home.variable("AUTO_DATA_PRD");
  if (given.empty()) return nullptr;
  const std::string given_errors = home.variable("AUTO_DATA_ERR");
  const fs::path landing = home.root() / given;
  const fs::path errors = home.root() / (given_errors.empty() ? "DATA/fail/precheck" : given_errors);
  const fs::path receive = home.area(Area::Receive);
  make_folder_like(landing, receive);
  for (const fs::path& folder : {landing, errors, receive}) make_folders_durably(folder);
  if (mount_of(landing) != mount_of(receive) || mount_of(errors) != mount_of(receive))
    fail("AUTO_DATA_PRD and AUTO_DATA_ERR must be on the file system of {}, so that a move is a single rename",
         receive.native());
  if (fs::equivalent(landing, receive) || fs::equivalent(errors, receive) || fs::equivalent(landing, errors))
    fail("AUTO_DATA_PRD, AUTO_DATA_ERR and {} must be three different folders", receive.native());
  return std::make_unique<Precheck>(daemon, landing, errors, master, timer);
}

Precheck::Precheck(Daemon& daemon, const fs::path& landing, fs::path errors, MasterClient& master, Timer& timer)
    : home_(daemon.home()),
      errors_(std::move(errors)),
      records_(home_.root() / "var/precheck"),
      master_(master),
      timer_(timer),
      inbox_(daemon, landing, master, timer) {
  daemon.loop().on_signal(SIGCHLD, [&timer] { timer.ring_within(0); });
  make_folders_durably(records_);
  for (const fs::directory_entry& entry : fs::directory_iterator(records_)) {
    if (entry.path().extension() == ".json") unfinished_[entry.path()] = {Handover::parse(read_file(entry.path()))};
  }
}

void Precheck::pass(bool rescan) {
  for (auto move = unfinished_.begin(); move != unfinished_.end();) {
    const bool due = rescan || move->second.problem.empty();
    move = due && finish(move->first, move->second) ? unfinished_.erase(move) : std::next(move);
  }
  inbox_.refresh(rescan);
  for (auto& entry : cases_) entry.second.seen = false;
  inbox_.for_each_whole([&](const Inbox::Whole& whole) { judge(whole); });
  if (std::erase_if(cases_, [](const auto& entry) { return !entry.second.seen; }) > 0) timer_.ring_within(0);
  report_strays();
}

std::size_t Precheck::trials_running() {
  return std::ranges::count_if(
      cases_, [](auto& entry) { return entry.second.trial && entry.second.trial->finding(false) == nullptr; });
}

void Precheck::judge(const Inbox::Whole& whole) {
  const Arrival& arrival = *whole.arrival;
  for (const auto& [record, move] : unfinished_) {
    if (move.handover.control() == arrival.file_name()) return inbox_.note_waiting(arrival, {move.problem, true});
  }
  Case& known = cases_[arrival.file_name()];
  known.seen = true;
  const std::string identity = fmt::format("{} {}", inbox_.defines(arrival.name().source), whole.checked.identity());
  if (known.identity != identity || steady_clock() >= known.retry_at.value_or(INT64_MAX)) known = {identity};
  if (!known.trial) {
    if (trials_running() >= kMostTrials) return inbox_.note_waiting(arrival, {"other deliveries are being checked"});
    const Json plan = master_.call("intake.precheck", plan_request(arrival.name()));
    // The checks of an unknown source were not the full ones.
    if (plan.contains("counts_lines") != inbox_.defines(arrival.name().source))
      return inbox_.note_waiting(arrival, {"the jobs changed while it was being checked", false, steady_clock()});
    known.trial = std::make_unique<Trial>(home_, plan, inbox_.path(), whole.checked);
  }
  const Finding* finding = known.trial->finding(false);
  if (finding == nullptr) return inbox_.note_waiting(arrival, {"its rows are being checked"});
  if (finding->outcome != Finding::Outcome::Unknown) return hand_over(whole, *finding);
  if (!known.retry_at) known.retry_at = steady_clock() + kTryAgainAfter;
  inbox_.note_waiting(arrival, {"its rows cannot be checked: " + finding->text, true, known.retry_at});
}

void Precheck::hand_over(const Inbox::Whole& whole, const Finding& finding) {
  const Arrival& arrival = *whole.arrival;
  const bool passed = finding.outcome == Finding::Outcome::Passed;
  Handover handover{inbox_.path(), passed ? home_.area(Area::Receive) : errors_};
  std::vector<DeliveredFile> files = whole.checked.files;
  files.push_back(whole.checked.control);
  for (const DeliveredFile& file : files) {
    if (file.bytes < 0) continue;
    const auto state = FileState::of(inbox_.path() / file.name);
    if (!file.matches(state))
      return inbox_.note_waiting(arrival, {"it changed after it was checked", false, steady_clock() + kSecond});
    handover.files.push_back({file.name, *state});
  }
  if (!passed) handover.reason = finding.text + "\n";
  for (const std::string& line : passed ? std::vector<std::string>() : finding.lines) handover.reason += line + "\n";
  if (const std::string name = handover.clash(); passed && !name.empty())
    return inbox_.note_waiting(arrival, {"receive still has another " + escape_bytes(name)});
  for (int number = 2; !passed && !handover.clash().empty(); ++number)
    handover.to = errors_ / fmt::format("{}.{}", arrival.file_name().substr(0, 200), number);

  const FileState& control = handover.files.back().state;
  const std::string key = fmt::format("{}-{}-{}", wall_clock(), control.inode, control.modified);
  handover.event = plan_request(arrival.name());
  handover.event["key"] = key;
  handover.event["kind"] = passed ? "precheck_passed" : "precheck_failed";
  handover.event["text"] = fmt::format(
      "{} {}: {}", escape_bytes(arrival.file_name()),
      passed ? "passed the pre-check" : "failed the pre-check and went to " + escape_bytes(handover.to.native()),
      finding.text);
  const fs::path record = records_ / (key + ".json");
  try {
    sync_all(whole.checked.paths_to_sync(inbox_.path()));
    write_file_durably(record, handover.serialise());
  } catch (const Error& error) {
    return inbox_.note_waiting(arrival, {escape_bytes(error.what()), true});
  }
  cases_[arrival.file_name()] = {.seen = false};
  Unfinished& move = unfinished_[record] = {std::move(handover)};
  finish(record, move) ? void(unfinished_.erase(record)) : inbox_.note_waiting(arrival, {move.problem, true});
}

bool Precheck::finish(const fs::path& record, Unfinished& move) {
  try {
    move.problem.clear();
    move.handover.make();
  } catch (const Error& error) {
    move.problem = escape_bytes(error.what());
    return false;
  }
  master_.call("intake.event", move.handover.event);
  fs::remove(record);
  sync_path(records_);
  return true;
}

void Precheck::report_strays() {
  std::set<std::string> strays;
  for (const std::string& name : inbox_.strays()) {
    strays.insert(name);
    const auto state = FileState::of(inbox_.path() / unescape_bytes(name));
    if (strays_.contains(name) || !state) continue;
    master_.call("intake.event", {{"key", fmt::format("stray {} {}", name, state->modified)},
                                  {"kind", "unclaimed"},
                                  {"text", name + " lies in AUTO_DATA_PRD, and no control file lists it"}});
  }
  strays_ = std::move(strays);
}

void Precheck::add_waiting(Json& waiting) const {
  for (Json entry : inbox_.waiting()) {
    // Its namesake may wait in receive.
    entry["control"] = entry["control"].get<std::string>() + " (in the pre-check)";
    waiting.push_back(std::move(entry));
  }
}

}  // namespace etl
