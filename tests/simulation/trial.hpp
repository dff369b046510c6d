#pragma once

#include <map>
#include <string>
#include <vector>

#include "rig/paper_site.hpp"
#include "simulation/model.hpp"

namespace etl::simulation {

// How often each kind of thing happened.
using Tally = std::map<std::string, int>;

// The real scheduler and the model side by side. Each event goes to both, and then they are compared.
class Trial {
 public:
  Trial(const Graph& graph, Date first_day, Tally& tally);

  // As in the master, several events may come before the scheduler decides.
  void decide();
  void set_time(Instant now);
  void restart();
  void apply(const Graph& graph);
  Verdict::Outcome deliver(Key key, int source, const std::string& file, bool insist = false);
  void end(Key key, Ending ending, int steps_done = 0);
  // These three say whether the scheduler agreed.
  bool request(const std::vector<Key>& keys, const Terms& terms = {}, bool resume = false, bool downstream = false);
  bool skip(Key from, Date last);
  bool mark(Key key, State state);
  void hold(int job, bool held);

  const Model& model() const { return model_; }
  Instant now() const { return site_.world().now; }
  std::vector<Key> runs(State state) const;

  struct Root {
    Key key;
    std::string kind;
    std::string sentence;
    Key waiter;  // the last run on the way that exists and waits
  };
  // The root of each chain of `why`.
  std::vector<Root> why(Key key);

  void tell(const std::string& kind, const std::string& details = {});
  const std::string& story() const { return story_; }

 private:
  RunKey run_key(Key key) const { return {key.job, key.date}; }
  void compare();
  void check_waits();

  test::PaperSite site_;
  Model model_;
  Tally& tally_;
  std::string story_;
  std::size_t starts_seen_ = 0;
  std::int64_t parcels_ = 0;
};

}  // namespace etl::simulation
