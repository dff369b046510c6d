#include "master/master.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>

#include "api/account_commands.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/daemon.hpp"
#include "home/owner.hpp"
#include "ipc/master_client.hpp"
#include "ipc/request_size.hpp"
#include "master/requests.hpp"
#include "master/socket_server.hpp"

namespace etl {
namespace {

constexpr std::size_t kLargeRequest = std::size_t{1} << 20;

bool nests_deeper(const Json& value, int levels) {
  return value.is_structured() &&
         (levels == 0 || std::ranges::any_of(value, [&](const Json& item) { return nests_deeper(item, levels - 1); }));
}

// Parsing does not recurse, but copying, comparing and writing do.
Json parse_request(const std::string& line) {
  constexpr int kDeepestRequest = 100;
  Json request = Json::parse(line);
  if (nests_deeper(request, kDeepestRequest))
    throw UsageError(fmt::format("the request is nested deeper than the limit of {} levels", kDeepestRequest));
  return request;
}

// The master works in turns. Requests and ended attempts change its memory and write to one open transaction; a turn
// then lets the scheduler decide, commits once, and only after that moves files, starts slaves and answers.
// If the store cannot be written the master ends, and the next one starts from what was committed.
class Master {
 public:
  Master(const Home& home, const Settings& settings) : site_(home, settings), spooler_(site_), desk_(site_, spooler_) {}

  void start(EventLoop& loop) {
    timer_.emplace(loop, [this] { turn(); });
    attempts_.emplace(site_, spooler_, loop, [this, &loop] { ask_for_turn(loop); });
    server_.emplace(loop, site_.home, [this, &loop](const std::string& line, uid_t user, SocketServer::Reply reply) {
      replies_.emplace_back(std::move(reply), answer(line, user));
      ask_for_turn(loop);
    });
    turn();
  }

  std::string answer(const std::string& line, uid_t user) {
    Json answer;
    try {
      site_.scheduler->set_time(wall_clock());
      answer["result"] = handle(parse_request(line), user);
    } catch (const Error& error) {
      answer = error_answer(error);
    } catch (const Json::exception& error) {
      answer = error_answer(UsageError(fmt::format("the request is malformed: {}", error.what())));
    }
    // A large site's job files take more memory while they are parsed than its jobs do for good.
    if (line.size() > kLargeRequest) ::malloc_trim(0);
    return dump_json(answer) + "\n";
  }

  void turn() {
    turn_wanted_ = false;
    site_.scheduler->set_time(wall_clock());
    const Decisions decisions = attempts_ ? site_.scheduler->advance() : site_.book().take_decisions();
    site_.record(decisions);
    spooler_.plan(decisions);
    if (attempts_) attempts_->record_starts(decisions.starts);
    site_.store->commit();

    spooler_.move();
    site_.store->commit();
    if (!attempts_) return;
    for (auto& [reply, line] : std::exchange(replies_, {})) reply(std::move(line));
    attempts_->act();
    desk_.nudge_receiver();
    set_timer();
  }

 private:
  // Whatever else is ready is handled first, and shares the commit.
  void ask_for_turn(EventLoop& loop) {
    if (!std::exchange(turn_wanted_, true)) loop.post([this] { turn(); });
  }

  void set_timer() {
    if (spooler_.has_unplaced()) timer_->ring_within(0);
    if (spooler_.has_stuck_moves()) timer_->ring_within(kSecond);
    // Never for long, in case the wall clock is set.
    if (const auto alarm = site_.scheduler->next_alarm()) timer_->ring_within(std::min(*alarm - wall_clock(), kMinute));
  }

  // Only the daemons and the home's owner may make internal requests, or speak for someone else.
  Caller identify(Json& request, bool internal, uid_t user) const {
    const Json& vouched = request["caller"];
    if (user == self_ || owns_home(site_.home, user))
      return !vouched.is_null() ? vouched.get<Caller>() : user == self_ ? owner_ : home_owner(user);
    if (internal || !vouched.is_null()) throw Forbidden("only the home's owner may make this request");
    return local_caller(site_.home, *site_.settings.network, user);
  }

  Json handle(Json request, uid_t user) {
    const std::string name = request.at("command");
    const auto handler = request_handlers().find(name);
    const OperatorCommand* command = find_command(name);
    if (handler == request_handlers().end() ||
        (!attempts_ && command != nullptr && command->place == Place::RunningMaster)) {
      throw UsageError(fmt::format("this master does not serve {}", name));
    }
    const Caller caller = identify(request, command == nullptr, user);
    Json& arguments = request.at("arguments");
    if (command != nullptr) {
      auto hash = arguments.get_ref<Json::object_t&>().extract(kHashMember);
      authorise(*command, caller, arguments);
      arguments.get_ref<Json::object_t&>().insert(std::move(hash));
    }
    Json result =
        handler->second({arguments, caller.name, site_, spooler_, desk_, attempts_ ? &*attempts_ : nullptr, caller});
    if (command != nullptr && command->role != Role::Viewer && !arguments.value("dry_run", false))
      audit(*command, arguments, caller);
    return result;
  }

  void audit(const OperatorCommand& command, const Json& arguments, const Caller& caller) {
    Json kept = Json::object();
    for (const Argument& argument : command.spec.arguments) {
      // Documents are kept with their version.
      const bool left_out = argument.kind == ArgumentKind::Document || argument.kind == ArgumentKind::Secret;
      if (arguments.contains(argument.name) && !left_out) kept[argument.name] = arguments[argument.name];
    }
    const std::string job = to_upper(kept.value("job", ""));
    site_.record_audit(caller, command.spec.name, kept,
                       job.empty() && caller.systems.size() == 1 ? caller.systems[0] : job.substr(0, job.find('.')));
  }

  const uid_t self_ = ::geteuid();
  const Caller owner_ = home_owner(self_);
  Site site_;
  Spooler spooler_;
  IntakeDesk desk_;
  std::optional<Attempts> attempts_;
  std::optional<SocketServer> server_;
  std::optional<Timer> timer_;
  std::vector<std::pair<SocketServer::Reply, std::string>> replies_;
  bool turn_wanted_ = false;
};

int serve_one_request(const Home& home) {
  const uid_t user = ::geteuid();
  act_as_owner(home);
  const InstanceLock lock(home, "etlmaster");
  home.create_folders();
  Master master(home, Settings::load(home));
  const std::string answer = master.answer(read_all(STDIN_FILENO, "the request", kLongestRequest), user);
  master.turn();
  write_all(STDOUT_FILENO, answer, "the answer");
  return 0;
}

int run(const Invocation& invocation) {
  if (invocation.arguments.contains("one_request")) return serve_one_request(invocation.home());
  Daemon daemon("etlmaster", invocation.home());
  Master master(daemon.home(), daemon.settings());
  master.start(daemon.loop());
  return daemon.serve();
}

}  // namespace

int run_master(int argc, char** argv) {
  return daemon_main(
      {"etlmaster",
       "Decides what runs and when, and owns the store.",
       {{"one_request", ArgumentKind::Flag, "Answer the request on standard input and start no job (for etlctl)"}}},
      run, argc, argv);
}

}  // namespace etl
