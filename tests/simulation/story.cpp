#include "simulation/story.hpp"

#include <algorithm>
#include <deque>
#include <exception>

namespace etl::simulation {
namespace {

using Outcome = Verdict::Outcome;

constexpr int kMostMendings = 3000;
constexpr int kLongestWaitDays = 45;

Graph graph_for(Dice& dice, Date start, Temper temper, bool loose) {
  Graph graph = random_graph(dice, start, temper == Temper::Calm);
  if (loose) loosen_graph(dice, graph);
  return graph;
}

class Story {
 public:
  Story(std::uint64_t seed, Temper temper, Tally& tally, bool loose)
      : dice_(seed * 3 + static_cast<int>(temper)),
        temper_(temper),
        first_(Date::parse("2024-05-24") + dice_.below(8) + dice_.pick<int>({0, 30, 61})),
        last_(first_ + dice_.between(2, 9)),
        trial_(graph_for(dice_, first_, temper, loose), first_ + 1, tally),
        model_(trial_.model()) {}

  std::string told() {
    for (const Key key : trial_.runs(State::Waiting)) trial_.tell("at the end", trial_.why(key)[0].sentence);
    return trial_.story();
  }

  void play() {
    for (Date date = first_; date <= last_; ++date) {
      post_deliveries(date);
      for (int count = dice_.between(5, 5 * jobs()); count > 0; --count) {
        happen();
        if (dice_.percent(80)) trial_.decide();
      }
      const bool outage = temper_ != Temper::Calm && dice_.percent(4);
      trial_.set_time(std::max(trial_.now(), (date + (outage ? 5 : 2)).days * kDay));
    }
    finish();
  }

 private:
  struct Post {
    Key key;
    int source = 0;
  };

  int jobs() const { return static_cast<int>(model_.graph().jobs.size()); }
  const JobSpec& spec(int job) const { return model_.graph().jobs[job]; }
  Key any_key() { return {first_ + dice_.between(-2, last_ - first_), dice_.below(jobs())}; }

  Key some_run(const std::vector<State>& states) {
    const std::vector<Key> keys = trial_.runs(dice_.pick(states));
    return keys.empty() ? any_key() : dice_.pick(keys);
  }

  void post_deliveries(Date date) {
    for (Key key{date, 0}; key.job < jobs(); ++key.job) {
      if (!model_.due(key) && (temper_ == Temper::Calm || dice_.percent(90))) continue;
      for (int source = 0; source < std::ssize(spec(key.job).parts); ++source) {
        int count = spec(key.job).parts[source];
        if (temper_ != Temper::Calm && dice_.percent(20)) count += dice_.pick<int>({-1, 1, 1});
        post_.insert(post_.end(), count, {key, source});
      }
      if (spec(key.job).optional_source)
        post_.insert(post_.end(), dice_.below(3), {key, static_cast<int>(spec(key.job).parts.size())});
    }
  }

  Outcome deliver(Post post, bool insist = false) {
    const std::string file = dice_.percent(15) ? "data" : source_name(post.key.job, post.source);
    // A part named as the one that failed is a correction, which a calm story has none of.
    const bool unique = (temper_ == Temper::Calm && model_.state(post.key) == State::Failed) ||
                        (spec(post.key.job).is_optional(post.source) && dice_.percent(70));
    return trial_.deliver(post.key, post.source, unique ? file + std::to_string(++serial_) : file, insist);
  }

  void deliver_one() {
    auto post = post_.begin() + dice_.below(post_.size());
    if (temper_ == Temper::Calm || dice_.percent(70)) {
      post = std::ranges::find(post_, post->key.job, [](const Post& each) { return each.key.job; });
    }
    const Outcome outcome = deliver(*post);
    if (outcome == Outcome::Wait) return;
    if (outcome != Outcome::Accept && temper_ == Temper::Stormy && dice_.percent(50)) deliver(*post, true);
    post_.erase(post);
  }

  void happen() {
    const std::vector<Key> running = trial_.runs(State::Running);
    if (temper_ == Temper::Stormy && dice_.percent(15)) return operate();
    if (!running.empty() && dice_.percent(65)) {
      const std::vector mishaps{Ending::Failed, Ending::Failed, Ending::Interrupted, Ending::Unknown, Ending::Killed};
      const Ending ending = dice_.percent(85) ? Ending::Done : dice_.pick(mishaps);
      const Key key = dice_.pick(running);
      return trial_.end(key, ending, dice_.below(2));
    }
    if (!post_.empty() && dice_.percent(50)) return deliver_one();
    for (int job = 0; job < jobs(); ++job) {
      if (spec(job).auto_hold && dice_.percent(40)) return trial_.hold(job, false);
    }
    if (dice_.percent(8)) return trial_.restart();
    const std::vector<Key> failed = trial_.runs(State::Failed);
    if (failed.empty() || dice_.percent(50)) return trial_.set_time(trial_.now() + dice_.between(1, 150) * kMinute);
    const Key key = dice_.pick(failed);
    trial_.request({key}, {}, dice_.percent(50));
  }

  void operate() {
    const Key key =
        dice_.percent(35) ? any_key() : some_run({State::Done, State::Waiting, State::Failed, State::Skipped});
    switch (dice_.below(11)) {
      case 0:
      case 1:
        trial_.request({key});
        break;
      case 2:
        trial_.request({key}, {.forced = true});
        break;
      case 3:
        trial_.request({some_run({State::Done})}, {}, false, true);
        break;
      case 4:
        backfill(key);
        break;
      case 5:
        trial_.skip(key, key.date + dice_.below(2));
        break;
      case 6:
        trial_.mark(key, dice_.percent(70) ? State::Done : State::Failed);
        break;
      case 7:
      case 8:
      case 9:
        trial_.hold(key.job, dice_.percent(30));
        break;
      default:
        Graph changed = model_.graph();
        change_graph(dice_, changed);
        trial_.apply(changed);
    }
  }

  void backfill(Key from) {
    std::vector<Key> keys;
    for (Key key = from; key.date < from.date + 3; ++key.date) {
      const bool has_files = spec(key.job).parts.empty() || !model_.record(key).parcels.empty();
      if (model_.due(key) && has_files && model_.state(key) != State::Waiting) keys.push_back(key);
    }
    const Terms terms{.backfill = ++serial_, .cap = dice_.between(1, 2)};
    trial_.request(keys, terms, false, dice_.percent(50));
  }

  // The oldest run of the story's days that is unfinished. In a calm story, one that is due must also come to exist.
  std::optional<Key> outstanding() const {
    std::set<Key> keys;
    for (const State state : {State::Waiting, State::Failed}) {
      for (const Key key : trial_.runs(state)) keys.insert(key);
    }
    for (Key key{first_, 0}; temper_ == Temper::Calm && key.date <= last_; ++key.date) {
      for (key.job = 0; key.job < jobs(); ++key.job) {
        if (model_.state(key) == State::Absent && model_.due(key) && !beyond_reach(key)) keys.insert(key);
      }
    }
    return keys.empty() || keys.begin()->date > last_ ? std::nullopt : std::optional(*keys.begin());
  }

  bool beyond_reach(Key key) const {
    return spec(key.job).parts.empty() && !spec(key.job).clock && model_.precedes_its_creators(key);
  }

  void finish() {
    trial_.tell("mending");
    for (int job = 0; job < jobs(); ++job) trial_.hold(job, false);
    for (int count = 0; count < kMostMendings; ++count) {
      trial_.decide();
      if (const std::vector<Key> running = trial_.runs(State::Running); !running.empty()) {
        trial_.end(dice_.pick(running), Ending::Done);
      } else if (!post_.empty()) {
        deliver_one();
      } else if (const std::optional<Key> key = outstanding()) {
        const std::vector<Trial::Root> roots = trial_.why(*key);
        // The output of a job that is never due again has readers without end, so its older date must be asked for.
        if (temper_ == Temper::Stormy && roots[0].key.date > last_ + kLongestWaitDays && trial_.request({*key}))
          continue;
        if (std::ranges::none_of(roots, [&](const Trial::Root& root) { return mend(root); })) {
          throw Violation("stuck: " + roots[0].sentence);
        }
      } else {
        return;
      }
    }
    throw Violation("the runs never come to an end");
  }

  // Does what the root cause calls for, if that is something an operator may fairly be asked in such a story.
  bool mend(const Trial::Root& root) {
    const Key key = root.key;
    trial_.tell("why " + root.kind, root.sentence);
    if (root.kind == "failed") return trial_.request({key}, {}, true) || trial_.skip(key, key.date);
    if (root.kind == "held") {
      trial_.hold(key.job, false);
      return spec(key.job).auto_hold;
    }
    if (root.kind == "clock" || root.kind == "window" || root.kind == "back_off" || root.kind == "date_ahead") {
      trial_.set_time((trial_.now() / kHour + (root.kind == "window" || root.kind == "back_off" ? 1 : 6)) * kHour);
      return true;
    }
    // A link may reach back to before the story began. What an operator then runs out of turn can upset later dates.
    upset_ = upset_ || key.date < first_ || (root.kind == "not_asked" && beyond_reach(key));
    const bool fair = temper_ != Temper::Calm || upset_;
    if (root.kind == "delivery") {
      int source = 0;
      while (!spec(key.job).is_optional(source) && model_.lacking_parts(key, source) <= 0) ++source;
      return deliver({key, source}) == Outcome::Accept || (fair && deliver({key, source}, true) == Outcome::Accept);
    }
    // It is replayed by itself, after a reader that may be waiting for its window.
    if (root.kind == "overwritten" && !fair && root.sentence.find("it is replayed when") != std::string::npos) {
      trial_.set_time(trial_.now() + kHour);
      return true;
    }
    if (root.kind == "overwritten" || root.kind == "not_asked") {
      return fair && (trial_.request({key}) || trial_.skip(key, key.date));
    }
    // A rerun is not skipped on another run's account, so it may be left waiting for what will not happen.
    const bool dead_end = root.kind == "skipped" || root.kind == "done" || root.kind == "not_due";
    return dead_end && model_.record(root.waiter).done_before && trial_.request({root.waiter}, {.forced = true});
  }

  Dice dice_;
  Temper temper_;
  Date first_;
  Date last_;
  Trial trial_;
  const Model& model_;
  std::deque<Post> post_;
  std::int64_t serial_ = 0;
  bool upset_ = false;
};

}  // namespace

std::optional<std::string> play(std::uint64_t seed, Temper temper, Tally& tally, bool loose) {
  Story story(seed, temper, tally, loose);
  try {
    story.play();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what() + ("\n" + story.told());
  }
}

}  // namespace etl::simulation
