#pragma once

// The scheduling rules, written a second time: slowly, by brute force, and with no code of the product's but Date.
// The model is told what the world did to the scheduler and what the scheduler then did, and throws at the first thing
// that the rules forbid, or demand in vain.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "simulation/graph.hpp"

namespace etl::simulation {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class State { Waiting, Running, Done, Failed, Skipped, Absent };
enum class Ending { Done, Failed, Interrupted, Unknown, Killed };
enum class Request { Run, Resume, Replay };

struct Key {
  Date date;
  int job = 0;

  auto operator<=>(const Key&) const = default;
  std::string text() const { return job_name(job) + " " + date.iso().substr(5); }
};

struct Parcel {
  std::int64_t id = 0;
  int source = 0;
  std::string file;
  bool processed = false;
};

struct Terms {
  bool forced = false;
  std::int64_t backfill = 0;
  int cap = 0;
};

struct Sighting {
  State state = State::Absent;
  Terms terms;             // a new run is part of the backfill that caused it
  bool is_oldest = false;  // tells a run that was created and skipped at once from one that was only skipped
};

// What a slave would be told.
struct Start {
  Key key;
  std::int64_t generation = 0;
  int first_step = 0;
  std::int64_t parcel = 0;
};

struct Record {
  State state = State::Absent;
  std::vector<Parcel> parcels;
  Terms terms;
  bool requested = false;
  bool needs_no_more = false;  // deliveries
  bool done_before = false;
  bool skipped_by_hand = false;
  bool displaced = false;
  bool undone = false;  // by an older date of its upsert
  bool by_delivery = false;
  bool is_addition = false;  // open again for more files of its date, or of an upstream's

  bool begun = false;
  bool only_marked = false;  // it is begun, but no start has shown its generation
  bool overtaken = false;    // another date ran since it began, so it may start over
  std::int64_t generation = 0;
  std::int64_t parcel = 0;  // of the last attempt
  int resume_at = 0;
  int failures = 0;
  Instant retry_from = 0;
  Instant retry_by = 0;

  bool unfinished() const { return state == State::Waiting || state == State::Running || state == State::Failed; }
};

class Model {
 public:
  Model(Graph graph, Instant now);

  // What is done to the scheduler.
  void set_time(Instant now);
  void apply(Graph graph);
  void delivered(Key key, const Parcel& parcel, std::optional<std::int64_t> replaces, bool insisted);
  void ended(Key key, Ending ending, int next_step);
  void requested(Key key, Request request, const Terms& terms);
  void skipped(Key key);
  void marked(Key key, State state);
  void set_held(int job, bool held) { jobs_[job].held = held; }

  // What the scheduler did: the runs whose state is not the model's, and the attempts it started, in order.
  void observe(const std::map<Key, Sighting>& changes, const std::vector<Start>& starts);
  void started_over(Key key);
  // The scheduler has done all it is going to do for now.
  void check_nothing_owed();

  const Graph& graph() const { return graph_; }
  const Record& record(Key key) const;
  State state(Key key) const { return record(key).state; }
  bool due(Key key) const;
  // Whether a first delivery for the date is to be taken in.
  bool welcomes(Key key) const;
  int lacking_parts(Key key, int source) const;
  // No upstream run came early enough to create this one.
  bool precedes_its_creators(Key key) const;

 private:
  // Where the rules leave the scheduler a choice, a start is held to the least they ask, and a wait to the most.
  enum class Asking { Least, Most };

  // A run that reads a date may lie as far ahead as the end of the month after next.
  static constexpr int kFurthestReader = 93;

  struct Table {
    Date date;
    std::set<std::int64_t> parcels;
  };
  struct JobRecord {
    std::map<Date, Record> runs;
    std::optional<Date> first_made;  // the first in time, which need not be the oldest
    std::optional<Date> oldest;
    std::optional<Date> running;
    std::optional<Date> last_started;
    std::optional<Table> table;  // what a staging table that the job's first step fills would hold
    bool held = false;
  };
  struct Input {
    Key key;
    bool optional = false;
    bool certain = true;  // every virtual job on the way has its run
  };

  // model_dates.cpp
  const JobSpec& spec(int job) const { return graph_.jobs[job]; }
  Date today() const { return Date{static_cast<std::int32_t>(now_ / kDay)}; }
  bool works(int job, Date date) const;
  bool allows(Key key) const;
  bool periodic(int job) const;
  bool stages(int job, const LinkSpec& link) const;
  bool strict(int job) const;
  bool accumulates(int job) const { return spec(job).upserts && spec(job).order != "any"; }
  bool creates(int job, const LinkSpec& link) const;
  bool automatic(int job) const;
  bool descends_from(int job, int ancestor) const;
  Instant clock_time(Key key) const;
  std::optional<Date> newest_done(int job) const;
  bool has_creator(Key key) const;
  std::optional<Date> standing(Key key) const;
  std::vector<Date> dates_read(Key key, const LinkSpec& link, Asking asking) const;
  std::vector<Input> all_inputs(Key key) const;
  std::vector<Input> inputs(Key key) const;

  // model_rules.cpp; each gives what stands in the way of a start, or nothing.
  std::string obstacle(Key key, Asking asking) const;
  std::string own_obstacle(Key key, Asking asking) const;
  std::string order_obstacle(Key key, Asking asking) const;
  std::string link_obstacle(Key key, Asking asking) const;
  std::string input_obstacle(Key key, Asking asking) const;
  std::string output_obstacle(Key key, Asking asking) const;
  std::string room_obstacle(Key key, Asking asking) const;
  bool met(Key key, const LinkSpec& link, Asking asking) const;
  bool passed_over(Key key, Asking asking) const;
  bool dead(Key key, const LinkSpec& link) const;
  bool ruled_out(Key key) const;
  bool may_be_created(Key key) const;
  bool linked(int upstream, int dependant) const;
  std::optional<Key> unread(Key output, Date before, Asking asking) const;

  // model.cpp
  Record& change(Key key) { return jobs_[key.job].runs[key.date]; }
  Record& open(Key key);
  void close(Key key, State state);
  void finish(Key key);
  void pass_on_addition(Key key);
  void follow(Key key, const Sighting& sighting);
  void replay(Key key, const Terms& terms);
  void start(const Start& start);
  void take_table(Key key);
  bool has_all_parcels(Key key) const;

  Graph graph_;
  std::vector<JobRecord> jobs_;
  Instant now_;
  // Changed rules count from when they are applied, so dates up to here may follow the old ones.
  Date changed_through_;
  std::vector<Key> owed_;
  std::set<Key> reopened_;  // for an upstream's addition, since the scheduler was last observed
};

}  // namespace etl::simulation
