#include "master/intake_desk.hpp"

#include <algorithm>

#include "api/caller.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "ipc/instance_lock.hpp"
#include "ipc/nudge.hpp"
#include "schedule/plan.hpp"
#include "store/delivery_table.hpp"

namespace etl {
namespace {

using Outcome = Verdict::Outcome;

std::optional<Date> business_date(const std::string& digits) {
  const auto date = Date::try_parse(digits);
  return date >= kEarliestDate && date <= kLatestDate ? date : std::nullopt;
}

// The first file that is no longer as it was when it was checked.
const DeliveredFile* changed_file(const Home& home, const Delivery& delivery) {
  const auto changed = [&](const DeliveredFile& file) {
    return file.bytes >= 0 && !file.matches(FileState::of(home.root() / delivery.folder / file.name));
  };
  const auto found = std::ranges::find_if(delivery.files, changed);
  return found != delivery.files.end() ? &*found : changed(delivery.control) ? &delivery.control : nullptr;
}

}  // namespace

Json IntakeDesk::describe_sources(const Json& arguments) const {
  Json defined = Json::object();
  for (const std::string name : arguments.at("sources")) {
    if (const auto job = site_.catalog().job_of_source(name))
      defined[name] = !site_.catalog().job(*job).steps_count_records();
  }
  return defined;
}

Json IntakeDesk::admit(const Json& arguments) {
  Json answers = Json::array();
  std::map<std::string, std::string> held_back;
  std::set<std::string> taken;
  for (const Json& offer : arguments.at("deliveries")) {
    Delivery delivery{.source = offer.at("source"),
                      .date = business_date(offer.at("date")),
                      .received = site_.world().now,
                      .control = offer.at("control"),
                      .files = offer.at("files")};
    std::string& reason = held_back[delivery.source];
    const auto is_spoken_for = [&](const DeliveredFile& file) {
      return file.bytes >= 0 && (taken.contains(file.name) || spooler_.is_leaving_receive(file.name));
    };
    bool correction = false;
    if (!reason.empty()) {
      reason = "an older delivery of its source goes first";
    } else if (offer.at("defined") != site_.catalog().job_of_source(delivery.source).has_value()) {
      reason = "the jobs changed while it was being checked";
    } else if (spooler_.is_leaving_receive(delivery.control.name) ||
               std::ranges::any_of(delivery.files, is_spoken_for)) {
      reason = "its files are being moved";
    } else if (const DeliveredFile* file = changed_file(site_.home, delivery)) {
      reason = escape_bytes(file->name) + " changed after it was checked";
    } else if (reason = decide(delivery, offer.at("date"), offer.at("defect")); reason.empty()) {
      for (const DeliveredFile& each : delivery.files) taken.insert(each.name);
      waiting_.erase(escape_bytes(delivery.control.name));
    } else {
      correction = true;
      awaited_.insert({*site_.catalog().job_of_source(delivery.source), *delivery.date});
    }
    answers.push_back({{"reason", reason}, {"correction", correction}});
  }
  return answers;
}

void IntakeDesk::nudge_receiver() {
  const auto ended = std::erase_if(awaited_, [&](RunKey key) { return site_.world().status(key) != Status::Running; });
  if (std::exchange(knows_awaited_, true) && ended == 0) return;
  if (const auto receiver = InstanceLock::ready_holder(site_.home, "etlrecv")) ::kill(*receiver, kNudgeSignal);
}

bool IntakeDesk::assign_job(Delivery& delivery) const {
  delivery.job = site_.catalog().job_of_source(delivery.source);
  if (!delivery.job) return false;
  const Job& job = site_.catalog().job(*delivery.job);
  delivery.system = job.system;
  if (delivery.date)
    delivery.listing =
        fmt::format("{}_{}_{}.dir", job.system, job.source(delivery.source)->head, delivery.date->compact());
  return true;
}

std::string IntakeDesk::decide(Delivery delivery, const std::string& digits, const std::string& defect) {
  const auto set_aside = [&](Area area, const std::string& reason) {
    spooler_.set_aside(delivery, area, reason);
    return std::string();
  };
  if (!assign_job(delivery)) return set_aside(Area::Unknown, "no job has the source " + delivery.source);
  if (!defect.empty()) return set_aside(Area::Corrupt, defect);
  if (!delivery.date) return set_aside(Area::Bypass, digits + " is not a possible date");

  const RunKey key{*delivery.job, *delivery.date};
  for (const Delivery& accepted : accepted_deliveries(*site_.store, delivery.source, key.date)) {
    // Parts that bring no data can differ in nothing.
    const bool empty_part = delivery.files.empty() && site_.world().job(key.job).source(delivery.source)->parts > 1;
    if (same_content(delivery, accepted) && !empty_part) {
      return set_aside(Area::Duplicate,
                       fmt::format("it has the same source, date and content as {}, accepted at {}",
                                   escape_bytes(accepted.control.name), site_.world().zone.format(accepted.received)));
    }
  }
  const Verdict verdict = judge_delivery(site_.book(), key, as_part(delivery));
  if (verdict.outcome == Outcome::Wait) return verdict.reason;
  if (verdict.outcome == Outcome::Bypass) return set_aside(Area::Bypass, verdict.reason);
  if (verdict.correction) {
    site_.record_event(
        "correction", key.job, key.date,
        fmt::format("{} has new content for {}", escape_bytes(delivery.control.name), site_.world().label(key)));
  }
  if (verdict.outcome == Outcome::Duplicate) return set_aside(Area::Duplicate, verdict.reason);
  const std::string repeated = verdict.correction ? "" : repeats_another_date(delivery);
  if (!repeated.empty()) return set_aside(Area::Duplicate, repeated);
  take_in(std::move(delivery), verdict, false);
  return {};
}

std::string IntakeDesk::repeats_another_date(const Delivery& delivery) const {
  const Job& job = site_.catalog().job(*delivery.job);
  if (job.source(delivery.source)->repeats || job.loads_overwrite()) return {};
  std::string reason;
  for (const DeliveredFile& file : delivery.files) {
    if (file.bytes == 0) continue;
    const auto other = other_date_with_file(*site_.store, delivery, file);
    if (!other) return {};
    reason = fmt::format(
        R"(its files were accepted for another date, as {} for {}; if that is right, accept it, or set "repeats" on the source)",
        escape_bytes(file.name), other->iso());
  }
  return reason;
}

void IntakeDesk::take_in(Delivery delivery, const Verdict& verdict, bool insist) {
  const RunKey key{*delivery.job, *delivery.date};
  const std::string name = escape_bytes(delivery.control.name);
  if (verdict.replaces) {
    const Delivery replaced = read_delivery(*site_.store, *verdict.replaces);
    delivery.part = replaced.part;
    spooler_.set_aside(replaced, Area::Duplicate,
                       "it was replaced by a correction at " + site_.world().zone.format(site_.world().now));
  } else {
    delivery.part = 1 + static_cast<int>(site_.store->number(
                            "SELECT max(part) FROM deliveries WHERE source = ? AND date = ? AND set_aside IS NULL",
                            delivery.source, key.date));
  }
  delivery.set_aside.reset();
  delivery.reason.clear();
  delivery.id == 0 ? add_delivery(*site_.store, delivery) : update_delivery(*site_.store, delivery);
  site_.record_event("accepted", key.job, key.date,
                     fmt::format("{} is accepted for {}", name, site_.world().label(key)));
  admit_delivery(site_.book(), key, as_part(delivery), verdict, insist);
}

Json IntakeDesk::report(const Json& arguments) {
  std::set<std::string> announced;
  const auto announce = [&](const std::string& name) {
    return announced.insert(name).second && !announced_.contains(name);
  };
  waiting_.clear();
  for (const Json& each : arguments.at("waiting")) {
    const std::string name = each.at("control");
    const Waiting& waiting = waiting_[name] = {each.at("source"), each.at("date"), each.at("reason")};
    if ((each.at("notable") == true || announced_.contains(name)) && announce(name)) {
      site_.record_event("waiting", site_.catalog().job_of_source(waiting.source), business_date(waiting.digits),
                         name + " waits: " + waiting.reason);
    }
  }
  for (const std::string name : arguments.at("strays")) {
    if (announce(name))
      site_.record_event("unclaimed", {}, {}, name + " lies in receive, and no control file lists it");
  }
  announced_ = std::move(announced);
  return nullptr;
}

std::string IntakeDesk::note_on(const std::string& source, Date date) const {
  for (const auto& entry : waiting_) {
    if (entry.second.source == source && entry.second.digits == date.compact()) return entry.second.reason;
  }
  Query last = site_.store->query(
      "SELECT control, set_aside, reason FROM deliveries WHERE source = ? AND date = ? ORDER BY id DESC LIMIT 1",
      source, date);
  return last.next() && !last.is_null(1) ? fmt::format("{} went to {}: {}", last.text(0), last.text(1), last.text(2))
                                         : "";
}

Json IntakeDesk::waiting() const {
  Json list = Json::array();
  for (const auto& [name, each] : waiting_) {
    const auto date = Date::try_parse(each.digits);
    list.push_back({{"control", name},
                    {"source", each.source},
                    {"date", date ? date->iso() : each.digits},
                    {"reason", each.reason}});
  }
  return list;
}

Delivery IntakeDesk::find_set_aside(const Json& arguments) const {
  const std::string wanted = arguments.at("delivery");
  const auto date = arguments.contains("date") ? std::optional(arguments["date"].get<Date>()) : std::nullopt;
  if (const auto id = parse_integer(wanted); id && !date) return read_delivery(*site_.store, *id);
  const fs::path path(wanted);
  for (Query row = site_.store->query("SELECT id, folder FROM deliveries WHERE set_aside IS NOT NULL AND NOT cleaned "
                                      "AND (?1 IS NULL OR date = ?1) AND "
                                      "(control = ?2 OR (?1 IS NOT NULL AND (source = ?3 OR job_id = (SELECT id FROM "
                                      "jobs WHERE name = ?3)))) ORDER BY id DESC",
                                      date, path.filename().native(), to_upper(wanted));
       row.next();) {
    const std::string folder = path.parent_path();
    if (folder.empty() || folder.ends_with(row.text(1)) || row.text(1).ends_with(folder))
      return read_delivery(*site_.store, row.integer(0));
  }
  fail("no delivery that was set aside matches {}; `etlctl deliveries` lists them with their numbers", wanted);
}

Json IntakeDesk::accept(const Json& arguments, const Caller& caller) {
  Delivery delivery = find_set_aside(arguments);
  const auto owner = site_.catalog().job_of_source(delivery.source);
  caller.require_system(owner ? site_.catalog().job(*owner).system : "");
  const std::string name = escape_bytes(delivery.control.name);
  if (!delivery.set_aside) fail("{} is already accepted", name);
  if (delivery.cleaned || spooler_.is_moving(delivery.id))
    fail("the files of {} are not in {}", name, delivery.folder.native());
  if (!assign_job(delivery)) fail("no job has the source {}; apply one that does first", delivery.source);
  if (!delivery.date) fail("{} has an impossible date; send it again under the right name", name);
  for (const DeliveredFile& file : delivery.files) {
    if (file.hash.empty()) fail("{} lacks {}; send it again, whole", name, escape_bytes(file.name));
  }
  if (delivery.control.hash.empty()) fail("the control file {} cannot be understood; send a good one", name);
  if (const DeliveredFile* file = changed_file(site_.home, delivery)) {
    fail("{} has been changed or moved since it was set aside; send it again through receive",
         escape_bytes(file->name));
  }
  const RunKey key{*delivery.job, *delivery.date};
  const Verdict verdict = judge_delivery(site_.book(), key, as_part(delivery), true);
  if (verdict.outcome == Outcome::Wait) fail("{} is running; accept it when that has ended", site_.world().label(key));

  const bool has_run = site_.world().status(key) == Status::Done || site_.world().status(key) == Status::Failed;
  Json result{{"delivery", delivery.id},
              {"control", name},
              {"job", site_.world().job(key.job).name},
              {"date", key.date},
              {"action", has_run ? "rerun" : "run"}};
  const Plan replays = plan_around(site_.book(), key);
  for (const Plan::Item& item : replays.items) caller.require_system(site_.world().job(item.key.job).system);
  result["replays"] = replays.items.size();
  if (arguments.value("dry_run", false)) return result;
  carry_out(site_.book(), replays, {});
  take_in(std::move(delivery), verdict, true);
  return result;
}

}  // namespace etl
