#include "kettle_jobs/job_picture.hpp"

#include "base/json.hpp"

namespace etl::kettle {
namespace {

double seconds_since(Millis moment) { return static_cast<double>(steady_clock() - moment) / kSecond; }

}  // namespace

JobPicture::JobPicture(const std::string& name, const std::vector<PlannedEntry>& plan)
    : picture_(std::make_unique<Json>(
          Json{{"name", name}, {"job", true}, {"steps", Json::array()}, {"hops", Json::array()}})),
      begun_(plan.size()) {
  constexpr std::array kHopKinds{"after", "true", "false"};
  const auto label = [](const PlannedEntry& entry) {
    return entry.copy == 0 ? entry.name : entry.name + " " + std::to_string(entry.copy + 1);
  };
  for (const PlannedEntry& entry : plan) {
    (*picture_)["steps"].push_back(
        {{"name", label(entry)}, {"kind", entry.xml.word("type")}, {"state", "waiting"}, {"runs", 0}});
    for (const Hop& hop : entry.hops) {
      (*picture_)["hops"].push_back({{"from", label(entry)},
                                     {"to", label(plan[hop.to])},
                                     {"kind", kHopKinds.at(static_cast<std::size_t>(hop.when))}});
    }
  }
}

JobPicture::~JobPicture() = default;

Json& JobPicture::step(std::size_t entry) { return (*picture_)["steps"][entry]; }

void JobPicture::begin(std::size_t entry) {
  begun_[entry] = steady_clock();
  step(entry).update({{"state", "running"}, {"runs", step(entry)["runs"].get<std::int64_t>() + 1}, {"seconds", 0}});
  step(entry).erase("error");
  changed();
}

void JobPicture::end(std::size_t entry, const Result& result, bool failed) {
  step(entry).update(
      {{"state", failed ? "failed" : "done"}, {"result", result.ok}, {"seconds", seconds_since(begun_[entry])}});
  // Without the entry's name in front.
  if (failed) step(entry)["error"] = result.message.substr(result.message.find("\": ") + 3);
  changed();
}

JobPicture::Show JobPicture::inner(std::size_t entry) {
  if (!show) return {};
  return [this, entry](const Json& picture) {
    step(entry).update({{"inner", picture}, {"seconds", seconds_since(begun_[entry])}});
    changed();
  };
}

void JobPicture::changed() {
  behind_ = true;
  if (steady_clock() - shown_ >= spacing) flush();
}

void JobPicture::flush() {
  if (!show || !std::exchange(behind_, false)) return;
  (*picture_)["seconds"] = seconds_since(start_);
  shown_ = steady_clock();
  show(*picture_);
}

}  // namespace etl::kettle
