#include "master/views.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "ipc/instance_lock.hpp"
#include "schedule/explain.hpp"
#include "schedule/forecast.hpp"

namespace etl {
namespace {

// The job with those up to `depth` links above it and below it.
std::set<JobId> surroundings(const Catalog& catalog, JobId centre, std::int64_t depth) {
  std::set<JobId> all;
  for (const bool upwards : {true, false}) {
    std::set<JobId> seen{centre};
    std::vector<JobId> level{centre};
    for (std::int64_t distance = 0; distance < depth && !level.empty(); ++distance) {
      const auto reach = [&](JobId id) { return seen.insert(id).second ? level.push_back(id) : void(); };
      for (const JobId id : std::exchange(level, {})) {
        if (upwards) std::ranges::for_each(catalog.node(id).upstreams, reach, &Edge::upstream);
        if (!upwards) std::ranges::for_each(catalog.node(id).dependants, reach, &Edge::dependant);
      }
    }
    all.merge(seen);
  }
  return all;
}

}  // namespace

std::string link_label(const Link& link) {
  constexpr std::array<const char*, 5> kDates{"", "week ", "month ", "previous week ", "previous month "};
  std::string label =
      link.days_back > 0 ? fmt::format("-{}d ", link.days_back) : kDates.at(static_cast<std::size_t>(link.dates));
  if (link.on != Link::Outcome::Success) label += link.on == Link::Outcome::Failure ? "on failure " : "on either ";
  if (link.one_of_several) label += "any ";
  if (link.triggers != link.holds) label += link.holds ? "holds only " : "triggers only ";
  return label.substr(0, label.size() - 1);
}

Json view_why(const Request& request) { return explain_run(request, request.run()); }

Json explain_run(const Request& request, RunKey key) {
  const World& world = request.site.world();
  const Explanation explanation = explain(*request.site.scheduler, key, [&](const std::string& source, Date date) {
    std::string note = request.desk.note_on(source, date);
    // Without it nobody knows whether a control file has arrived.
    if (note.empty() && !InstanceLock::is_held(request.site.home, "etlrecv"))
      note = "etlrecv is not running, so nothing is taken in";
    return note;
  });
  Json result = run_object(world, key);
  result["status"] = status_name(explanation.status);
  result["more"] = explanation.more;
  result["master_running"] = request.attempts != nullptr;
  for (std::vector<Cause> chain : explanation.chains) {
    constexpr std::size_t kLongestChain = 100;
    const auto foreign = std::ranges::find_if(chain, [&](const Cause& cause) { return !request.sees(cause.run.job); });
    if (foreign != chain.end()) {
      *foreign = {foreign->run, "hidden", "belongs to a system that you may not see"};
      chain.erase(foreign + 1, chain.end());
    }
    // Slots and pools are shared between systems.
    if (request.caller.limited()) chain.back().holders.clear();
    if (chain.back().kind == "running" && request.attempts != nullptr) {
      if (std::string remote = request.attempts->describe(chain.back().run); !remote.empty())
        chain.back().text = std::move(remote);
    }
    Json& reason = result["reasons"].emplace_back(Json::object());
    reason["text"] = sentence(chain);
    for (std::size_t i = 0; i < chain.size(); ++i) {
      if (i + 1 >= kLongestChain && i + 1 < chain.size()) continue;
      Json& step = reason["chain"].emplace_back(run_object(world, chain[i].run));
      step["kind"] = chain[i].kind;
      step["text"] = chain[i].whole_text();
    }
  }
  return result;
}

Json view_graph(const Request& request) {
  const Catalog& catalog = request.site.catalog();
  std::set<JobId> shown = request.text("job").empty()
                              ? std::set(catalog.in_order().begin(), catalog.in_order().end())
                              : surroundings(catalog, request.job(), request.arguments.value("depth", INT64_MAX));
  std::erase_if(shown, [&](JobId id) { return !request.sees(id); });
  Json jobs = Json::array();
  Json links = Json::array();
  for (const JobId id : shown) {
    const Job& job = catalog.job(id);
    Json& node = jobs.emplace_back(Json::object());
    node["name"] = job.name;
    node["virtual"] = job.is_virtual;
    for (const Source& source : job.sources) node["sources"].push_back(source.name);
    if (request.arguments.contains("date"))
      node["status"] = status_name(request.site.world().status({id, request.date()}));
    for (const Edge& edge : catalog.node(id).upstreams) {
      if (!shown.contains(edge.upstream)) continue;
      Json& link = links.emplace_back(Json::object());
      link["from"] = edge.link->job;
      link["to"] = job.name;
      link["label"] = link_label(*edge.link);
    }
  }
  return {{"jobs", std::move(jobs)}, {"links", std::move(links)}};
}

void check_forecast_reach(const World& world, Date date) {
  constexpr int kFurthestDays = 400;
  if (date - world.today() > kFurthestDays)
    throw UsageError(fmt::format("a forecast reaches {} days ahead", kFurthestDays));
}

Json view_forecast(const Request& request) {
  const World& world = request.site.world();
  const Date date = request.date();
  check_forecast_reach(world, date);
  const std::vector<Prediction> predictions = forecast(world, request.site.settings.slots, date);
  Json result{{"date", date}, {"finish", nullptr}, {"runs", Json::array()}, {"critical_path", Json::array()}};
  std::vector<std::size_t> order(predictions.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return predictions[i].start; });

  std::optional<std::size_t> last;
  for (const std::size_t i : order) {
    const Prediction& prediction = predictions[i];
    if (!request.sees(prediction.key.job)) continue;
    const Job& job = world.job(prediction.key.job);
    const Status status = world.status(prediction.key);
    Json& run = result["runs"].emplace_back(run_object(world, prediction.key));
    run["status"] = status == Status::Absent ? "expected" : status_name(status);
    run["start"] = world.zone.format(prediction.start);
    run["finish"] = world.zone.format(prediction.finish);
    run["duration_known"] = job.is_virtual || world.states[prediction.key.job].typical_duration > 0;
    if (!prediction.assumption.empty()) run["assumes"] = prediction.assumption;
    if (job.deadline) {
      const Instant deadline = world.zone.at(prediction.key.date, *job.deadline);
      run["deadline"] = world.zone.format(deadline);
      run["misses_deadline"] = prediction.finish > deadline;
    }
    if (prediction.key.date == date && (!last || prediction.finish >= predictions[*last].finish)) last = i;
  }
  if (!last) return result;
  result["finish"] = world.zone.format(predictions[*last].finish);
  for (const std::size_t i : critical_path(predictions, *last)) {
    if (request.sees(predictions[i].key.job)) result["critical_path"].push_back(run_object(world, predictions[i].key));
  }
  return result;
}

}  // namespace etl
