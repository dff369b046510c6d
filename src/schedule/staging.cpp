#include "schedule/staging.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "schedule/links.hpp"

namespace etl {
namespace {

bool waits_to_read(const World& world, const Edge& edge, Date date) {
  const RunKey reader{edge.dependant, date};
  if (world.run(reader) != nullptr) return true;
  const auto& starts = world.states[edge.dependant].link_starts;
  const auto start = starts.find(edge.upstream);
  return world.status(reader) == Status::Absent && (start == starts.end() || date >= start->second.reads_from) &&
         still_expected(world, reader);
}

// A virtual job that is not due stands for an older date of a job that the reader may also reach by another way.
// That job cannot hold both.
void keep_newest_of_each_job(std::vector<StagedInput>& inputs) {
  std::map<JobId, Date> newest;
  for (const StagedInput& input : inputs) newest[input.run.job] = std::max(newest[input.run.job], input.run.date);
  std::erase_if(inputs, [&](const StagedInput& input) { return input.run.date < newest[input.run.job]; });
}

std::vector<StagedInput> outputs_reaching(const World& world, RunKey key) {
  std::vector<StagedInput> inputs;
  std::set<std::pair<RunKey, bool>> seen;
  std::vector<StagedInput> pending{{key, false}};
  while (!pending.empty()) {
    const StagedInput reader = pending.back();
    pending.pop_back();
    for (const Edge& edge : world.node(reader.run.job).upstreams) {
      const auto date = edge.staging ? standing_date(world, {edge.upstream, reader.run.date}) : std::nullopt;
      if (!date) continue;
      const StagedInput input{{edge.upstream, *date}, reader.optional || edge.link->one_of_several};
      if (!world.job(edge.upstream).is_virtual) {
        inputs.push_back(input);
      } else if (seen.insert({input.run, input.optional}).second) {
        pending.push_back(input);
      }
    }
  }
  if (!seen.empty()) keep_newest_of_each_job(inputs);
  return inputs;
}

bool reads_newer_output(const World& world, RunKey reader, RunKey output) {
  return reader.date > output.date &&
         std::ranges::any_of(outputs_reaching(world, reader), [&](const StagedInput& input) {
           return input.run.job == output.job && input.run.date > output.date;
         });
}

void walk_through_virtual_jobs(const World& world, JobId start, bool upwards, const std::function<void(JobId)>& visit) {
  std::set<JobId> seen;
  std::vector<JobId> pending{start};
  while (!pending.empty()) {
    const JobId id = pending.back();
    pending.pop_back();
    const auto follow = [&](const Edge& edge, JobId other) {
      if (id == start || edge.staging) visit(other);
      if (edge.staging && world.job(other).is_virtual && seen.insert(other).second) pending.push_back(other);
    };
    if (upwards) {
      for (const Edge& edge : world.node(id).upstreams) follow(edge, edge.upstream);
    } else {
      for (const Edge* edge : world.node(id).dependants) follow(*edge, edge->dependant);
    }
  }
}

}  // namespace

std::vector<StagedInput> staged_inputs(const World& world, RunKey key) {
  return world.job(key.job).is_virtual ? std::vector<StagedInput>{} : outputs_reaching(world, key);
}

bool is_in_place(const World& world, RunKey output, Date reader) {
  const JobState& state = world.states[output.job];
  if (state.holds == output.date) return true;
  // Behind a virtual job that is not due. The upserts since then are no later than the reader, so they can stay.
  return state.holds > output.date && state.holds <= reader && world.job(output.job).accumulates() &&
         state.done.contains(*state.holds);
}

std::optional<RunKey> find_unread(const World& world, RunKey key, const std::function<bool(RunKey)>& wanted) {
  std::set<RunKey> seen;
  std::vector<RunKey> pending{key};
  while (!pending.empty()) {
    const RunKey output = pending.back();
    pending.pop_back();
    std::optional<Date> end;
    for (const Edge* edge : world.node(output.job).dependants) {
      if (!edge->staging) continue;
      if (!end) end = stands_until(world, output);
      for (Date date = output.date; date < *end; ++date) {
        const RunKey reader{edge->dependant, date};
        if (date > output.date && world.status({output.job, date}) == Status::Skipped) continue;
        const bool unread = waits_to_read(world, *edge, date);
        if (unread && wanted(reader) && !reads_newer_output(world, reader, key)) return reader;
        const bool passes_on = world.job(reader.job).is_virtual && (unread || world.status(reader) == Status::Done);
        if (passes_on && seen.insert(reader).second) pending.push_back(reader);
      }
    }
  }
  return std::nullopt;
}

std::vector<Date> undone_by(const World& world, RunKey key) {
  const DateSet& done = world.states[key.job].done;
  if (done.last() <= key.date || !world.job(key.job).accumulates()) return {};
  std::vector<Date> dates = done.dates();
  std::erase_if(dates, [&](Date date) { return date <= key.date; });
  return dates;
}

void for_each_neighbour(const World& world, JobId id, const std::function<void(JobId)>& visit) {
  walk_through_virtual_jobs(world, id, true, visit);
  walk_through_virtual_jobs(world, id, false, visit);
}

}  // namespace etl
