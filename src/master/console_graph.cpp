// A job's neighbourhood on one date, and one run's state with all that it waits for.

#include <algorithm>

#include "master/console_board.hpp"
#include "master/console_views.hpp"
#include "master/views.hpp"
#include "schedule/explain.hpp"
#include "schedule/links.hpp"

namespace etl {
namespace {

// More than this cannot be read, and takes long to lay out.
constexpr std::size_t kMostNodes = 80;
constexpr std::size_t kMostNeighbours = 8;

// Its label, and for a link to a period how many of the dates are there.
Json describe_link(const World& world, const Edge& edge, Date date) {
  Json link{{"label", link_label(*edge.link)}, {"met", !first_unmet(world, edge, {.date = date})}};
  if (edge.link->same_date() || edge.link->dates == Link::Dates::Earlier) return link;
  const std::vector<Date> dates = dates_read(world, edge, date);
  link["dates"] = dates.size();
  link["dates_done"] = std::ranges::count_if(dates, [&](Date each) {
    const Status status = world.status({edge.upstream, each});
    return status == Status::Done || status == Status::Skipped;
  });
  return link;
}

// The console's checklist sorts the reasons for a wait into these.
const char* gate_of(Blocker::Kind kind) {
  using enum Blocker::Kind;
  switch (kind) {
    case Held:
      return "hold";
    case NotDue:
    case NotAsked:
    case Clock:
    case DateAhead:
      return "due";
    case Turn:
    case Missing:
      return "order";
    case Delivery:
      return "delivery";
    case Upstream:
      return "upstream";
    case Unread:
    case Overwritten:
    case Neighbour:
      return "staging";
    case BackOff:
    case Window:
      return "time";
    case Resource:
    case Slot:
      break;
  }
  return "room";
}

class Neighbourhood {
 public:
  explicit Neighbourhood(const Request& request) : request_(request), world_(request.site.world()), board_(request) {}

  Json build() {
    Json result{{"date", board_.date()}, {"nodes", Json::array()}, {"links", Json::array()}};
    if (board_.jobs().empty()) return result;
    const JobId centre = request_.text("job").empty() ? most_troubled() : request_.job();
    result["job"] = world_.job(centre).name;
    shown_.insert(centre);
    follow_waits(centre);
    for (const bool upwards : {true, false}) {
      for (const JobId next : reveal(centre, upwards, kMostNeighbours)) reveal(next, upwards, kMostNeighbours / 2);
    }
    // "<SYS.JOB" asks for more of its upstream jobs, ">SYS.JOB" for more of its dependants.
    for (const std::string& entry : request_.arguments.value("expand", std::vector<std::string>{})) {
      const auto known = request_.site.job_ids.find(entry.substr(std::min<std::size_t>(1, entry.size())));
      if (known != request_.site.job_ids.end() && shown_.contains(known->second))
        reveal(known->second, entry[0] == '<', kMostNeighbours);
    }
    result["full"] = shown_.size() >= kMostNodes;
    for (const JobId id : shown_) {
      result["nodes"].push_back(describe(id));
      for (const Edge& edge : world_.node(id).upstreams) {
        if (!shown_.contains(edge.upstream) || edge.upstream == id) continue;
        Json& link = result["links"].emplace_back(describe_link(world_, edge, board_.date()));
        link["from"] = edge.link->job;
        link["to"] = world_.job(id).name;
        link["blocking"] = blocking_.contains({edge.upstream, id});
      }
    }
    return result;
  }

 private:
  Look look(JobId id) const { return board_.look({id, board_.date()}); }

  JobId most_troubled() const {
    return *std::ranges::max_element(board_.jobs(), {}, [&](JobId id) {
      return std::pair(std::max(look(id), Look::Waiting),
                       world_.node(id).upstreams.size() + world_.node(id).dependants.size());
    });
  }

  // The chains that `why` reports are shown whole, however far they lead.
  void follow_waits(JobId centre) {
    const SourceNotes no_notes = [](const std::string&, Date) { return std::string(); };
    for (const std::vector<Cause>& chain :
         explain(*request_.site.scheduler, {centre, board_.date()}, no_notes).chains) {
      for (std::size_t i = 1; i < chain.size() && shown_.size() < kMostNodes / 2; ++i) {
        const JobId next = chain[i].run.job;
        if (next != chain[i - 1].run.job && (chain[i - 1].kind != "upstream" || !board_.shows(next))) break;
        shown_.insert(next);
        blocking_.emplace(next, chain[i - 1].run.job);
      }
    }
  }

  std::vector<JobId> neighbours(JobId id, bool upwards) const {
    std::set<JobId> ids;
    if (upwards) {
      for (const Edge& edge : world_.node(id).upstreams) ids.insert(edge.upstream);
    } else {
      for (const Edge* edge : world_.node(id).dependants) ids.insert(edge->dependant);
    }
    std::erase_if(ids, [&](JobId each) { return each == id || !board_.shows(each); });
    return {ids.begin(), ids.end()};
  }

  // Adds some neighbours, the most troubled first, and returns all that are now shown.
  std::vector<JobId> reveal(JobId id, bool upwards, std::size_t most) {
    std::vector<JobId> ids = neighbours(id, upwards);
    std::ranges::stable_sort(ids, std::greater<>(), [&](JobId each) { return look(each); });
    for (const JobId each : ids) {
      if (most > 0 && shown_.size() < kMostNodes && shown_.insert(each).second) --most;
    }
    std::erase_if(ids, [&](JobId each) { return !shown_.contains(each); });
    return ids;
  }

  Json describe(JobId id) const {
    const RunKey key{id, board_.date()};
    Json node = board_.describe(key);
    node["virtual"] = world_.job(id).is_virtual;
    if (look(id) == Look::Running) {
      node["millis"] = world_.now - world_.states[id].running_since;
    } else if (const auto span = board_.last_attempt(key)) {
      node["millis"] = span->finish - span->start;
    }
    for (const bool upwards : {true, false}) {
      node[upwards ? "more_above" : "more_below"] =
          std::ranges::count_if(neighbours(id, upwards), [&](JobId each) { return !shown_.contains(each); });
    }
    return node;
  }

  const Request& request_;
  const World& world_;
  const Board board_;
  std::set<JobId> shown_;
  std::set<std::pair<JobId, JobId>> blocking_;  // upstream, dependant
};

}  // namespace

Json console_graph(const Request& request) { return Neighbourhood(request).build(); }

Json console_run(const Request& request) {
  constexpr std::size_t kMostLinks = 30;
  const World& world = request.site.world();
  const Board board(request);
  const RunKey key{request.job(), board.date()};
  const JobState& state = world.states[key.job];
  Json result = board.describe(key);
  result["why"] = explain_run(request, key);
  result["closed_gates"] = Json::array();
  if (const Status status = world.status(key); status == Status::Waiting || status == Status::Absent) {
    std::set<std::string> gates;
    for (const Blocker& blocker : request.site.scheduler->readiness().blockers(key))
      gates.insert(gate_of(blocker.kind));
    result["closed_gates"] = gates;
  }
  result["typical"] = state.typical_duration;
  if (state.hold_reason) result["hold"] = *state.hold_reason;
  if (const auto deadline = board.deadline(key)) result["deadline"] = world.zone.format(*deadline);
  if (const auto run = request.site.book().find(key)) {
    result["origin"] = run->origin;
    result["forced"] = run->options.forced;
    result["message"] = run->message;
  }
  if (state.running == key.date) {
    result["elapsed"] = world.now - state.running_since;
    if (request.attempts != nullptr) result.update(request.attempts->progress(key));
  }
  if (unfinished(board.look(key))) {
    for (const Prediction& run : board.predictions()) {
      if (run.key == key) result["predicted"] = world.zone.format(run.finish);
    }
  }

  Json unmet = Json::array();
  Json met = Json::array();
  for (const Edge& edge : world.node(key.job).upstreams) {
    const std::optional<Date> lacking = first_unmet(world, edge, {.date = key.date});
    Json& list = lacking ? unmet : met;
    if (list.size() == kMostLinks || !board.shows(edge.upstream)) continue;
    const std::vector<Date> read = dates_read(world, edge, key.date);
    list.emplace_back(describe_link(world, edge, key.date))
        .update(board.describe({edge.upstream, lacking.value_or(read.empty() ? key.date : read.back())}));
  }
  unmet.insert(unmet.end(), met.begin(), met.end());
  result["upstreams"] = {{"total", world.node(key.job).upstreams.size()}, {"items", std::move(unmet)}};
  return result;
}

}  // namespace etl
