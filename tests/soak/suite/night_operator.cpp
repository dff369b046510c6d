#include "soak/suite/night_operator.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::test {
namespace {

std::string full_name(const Json& run) { return run.value("system", "") + "." + run.value("job", ""); }

}  // namespace

bool NightOperator::step_in(const Database& store) {
  // The store is asked only to save starting etlctl for nothing.
  const bool any_failed = store.number(
                              "SELECT count(*) FROM runs WHERE status IN ('waiting', 'running', 'failed') AND "
                              "status = 'failed'") > 0;
  return (any_failed && settle_failures()) || accept_correction(store) ||
         (store.number("SELECT count(*) FROM jobs WHERE length(stale) > 0") > 0 && rerun_stale());
}

bool NightOperator::settle_failures() {
  bool acted = false;
  for (const Json& run : site_.json({"status", "--status", "failed"})) {
    const std::string job = full_name(run);
    const Date date = Date::parse(run.value("date", ""));
    const std::string message = run.at("message");
    const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
    // Its sender will correct it.
    if (says("(load)") && says("reject")) continue;
    if (!says("its effect is unknown") && !says("exited with code 1")) fail("{} for {}: {}", job, date.iso(), message);
    if (effects_on(date)[job] == effects_wanted(job, date)) {
      site_.ctl({"mark", job, "done", "--date", date.iso(), "--reason", "it had taken effect"});
      ++actions_["mark done"];
    } else {
      site_.ctl({"rerun", job, "--date", date.iso(), "--resume"});
      ++actions_["rerun --resume"];
    }
    acted = true;
  }
  return acted;
}

bool NightOperator::accept_correction(const Database& store) {
  const std::int64_t id =
      store.number("SELECT min(id) FROM deliveries WHERE set_aside IS NOT NULL AND reason LIKE '%accept it to run%'");
  if (id == 0) return false;
  site_.ctl({"accept", std::to_string(id)});
  ++actions_["accept"];
  return true;
}

bool NightOperator::rerun_stale() {
  const Json plan = site_.json({"rerun", "--stale", "--from", size_.date(0).iso(), "--to", size_.last().iso()});
  for (const Json& run : plan.at("runs")) {
    ++reruns_[{full_name(run), Date::parse(run.value("date", ""))}];
    ++actions_["stale runs redone"];
  }
  return !plan.at("runs").empty();
}

std::map<std::string, int> NightOperator::effects_on(Date date) const {
  const fs::path file = site_.scratch().path() / "effects" / date.iso();
  const std::string names = fs::exists(file) ? read_file(file) : "";
  std::map<std::string, int> counts;
  for (const std::string_view name : split_words(names)) ++counts[std::string(name)];
  return counts;
}

int NightOperator::effects_wanted(const std::string& job, Date date) const {
  const auto found = reruns_.find({job, date});
  return found == reruns_.end() ? 1 : 1 + found->second;
}

void NightOperator::check_effects(const Estate& estate) const {
  for (Date date = size_.date(0); date <= size_.last(); ++date) {
    std::map<std::string, int> effects = effects_on(date);
    for (const CommandJob& job : estate.commands()) {
      const int wanted = job.due(date) ? effects_wanted(job.name, date) : 0;
      if (effects[job.name] != wanted)
        fail("{} took effect {} times for {}, not {}", job.name, effects[job.name], date.iso(), wanted);
    }
  }
}

}  // namespace etl::test
