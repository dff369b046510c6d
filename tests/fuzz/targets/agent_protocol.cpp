// A line of switches, and then what a client sends. The real conversation answers from a small home with no master.

#include <unistd.h>

#include <deque>

#include "agent/protocol.hpp"
#include "api/secrets.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "fuzz/target.hpp"
#include "store/schema.hpp"

namespace etl::fuzz {
namespace {

constexpr std::string_view kOutOfReach = "out of \x7F reach";

std::deque<EventLoop::Handler> pending_handlers;
std::string logged_faults;

struct SmallHome {
  Home home{fs::temp_directory_path() / fmt::format("etl-fuzz-{}", ::getpid())};
  std::unique_ptr<Database> store;
  Settings settings;

  SmallHome() {
    home.create_folders();
    write("etc/etl.json", R"({"timezone": "UTC", "agent": {"max_upload": 1024},
      "access": {"max_rate": 1000000, "addresses": [
      {"address": "192.0.2.1", "role": "operator", "systems": ["BIL"]},
      {"address": "192.0.2.2", "role": "admin", "systems": ["BIL"]}]}})");
    write("APP/BIL/FEES/bin/fees.sh", "echo one\r\necho two");
    write("LOG/BIL/20240229/fees.log", "one\n\xB1\xB1\n");
    for (const char* name : {"etc/secret", "APP/HR/PAY/bin/pay.sh", "LOG/HR/20240229/pay.log"})
      write(name, kOutOfReach);
    fs::create_symlink(home.root() / "etc/secret", home.log() / "BIL/20240229/link.log");
    settings = Settings::load(home);
    store = open_store_for_writing(home.store_file());
    store->execute(R"(
      INSERT INTO versions VALUES (1, 0, 'etl', '');
      INSERT INTO jobs (id, name, system) VALUES (1, 'BIL.FEES', 'BIL'), (2, 'HR.PAY', 'HR');
      INSERT INTO definitions VALUES ('job', 'BIL.FEES', 1, NULL, '{"name": "FEES", "source": "CDR", "head": "CDR"}'),
                                     ('job', 'HR.PAY', 1, NULL, '{"name": "PAY"}');
      INSERT INTO runs VALUES (1, '2024-02-29', 'done', 1, 1, 'delivery', '', 0, '{}');
      INSERT INTO attempts (job_id, date, number, generation, version, log, started, ended, outcome)
      VALUES (1, '2024-02-29', 1, 1, 1, 'LOG/BIL/20240229/fees.log', 0, 1, 'done'))");
    store->write("INSERT INTO accounts VALUES ('token', 'viewer', 'viewer', '[\"BIL\"]', ?, 0, 'etl', NULL)",
                 digest_of("token"));
    store->commit();
  }
  SmallHome(const SmallHome&) = delete;
  SmallHome& operator=(const SmallHome&) = delete;
  ~SmallHome() { fs::remove_all(home.root()); }

  void write(const char* name, std::string_view content) const {
    fs::create_directories((home.root() / name).parent_path());
    write_file(home.root() / name, content);
  }
};

class ScriptedClient final : public Connection {
 public:
  ScriptedClient(std::string_view bytes, std::size_t piece) : unsent_(bytes), piece_(piece) {}

  void read(Millis /*deadline*/, Done done) override {
    if (unsent_.empty()) return;
    input += unsent_.substr(0, piece_);
    unsent_.remove_prefix(std::min(piece_, unsent_.size()));
    pending_handlers.push_back(std::move(done));
  }
  void write(std::string bytes, Done done) override {
    require(!finished_, "nothing follows the end", bytes);
    received += bytes;
    pending_handlers.push_back(std::move(done));
  }
  void finish(std::string bytes) override {
    write(std::move(bytes), nullptr);
    finished_ = true;
  }

  std::string received;

 private:
  std::string_view unsent_;
  std::size_t piece_;
  bool finished_ = false;
};

// What follows the greeting.
std::string agent_reply(const char* address, std::string_view request, std::size_t piece) {
  static const SmallHome kSite;
  static EventLoop loop;
  static Desk desk(loop, kSite.home, kSite.settings);
  const auto client = std::make_shared<ScriptedClient>(request, piece);
  client->peer = {address, true};
  serve_agent_protocol(client, desk);
  for (; !pending_handlers.empty(); pending_handlers.pop_front()) {
    if (pending_handlers.front()) pending_handlers.front()();
  }
  require_same(std::exchange(logged_faults, ""), "", "only our own errors occur");
  require(client.use_count() == 1, "the connection is let go");
  return client->received.substr(client->received.find("+OK\r\n") + 5);
}

void check_reply_lines(std::string_view reply, bool known_caller) {
  std::vector<std::string_view> lines = split(reply, '\n');
  require(lines.back().empty(), "the last line is whole", reply);
  lines.pop_back();
  for (const std::string_view line : lines) {
    require(line.ends_with('\r'), "lines end in CRLF", reply);
    require(!line.starts_with("-ERROR") || line.find("[json.exception") == std::string_view::npos,
            "an error is in our own words", line);
  }
  const bool refused = reply.empty() || (lines.size() == 1 && reply.starts_with("-ERROR "));
  require(known_caller || refused || reply == "+OK QUERY\r\n\r\n+OK\r\n", "a stranger is told nothing", reply);
  require(reply.find(kOutOfReach) == std::string_view::npos, "other systems' files and secrets stay unread");
}

bool fuzz_agent_protocol(std::string_view input) {
  const Switches on(input);
  // A reply may quote the request.
  if (input.find(kOutOfReach) < input.size() || input.find("exception") < input.size()) return false;
  // An admin's CALL could have the checks of job files start other programs.
  const bool admin = on['a'] && to_upper(input).find("CALL") == std::string::npos;
  const char* address = admin ? "192.0.2.2" : on['o'] ? "192.0.2.1" : "192.0.2.3";
  const std::string reply = agent_reply(address, input, input.size());
  check_reply_lines(reply, admin || on['o'] || input.find("token") != std::string_view::npos);
  if (on['p']) {
    // The answer to a CALL may tell the time.
    const auto steady_part = [](const std::string& text) { return text.substr(0, text.find("+OK CALL")); };
    require_same(steady_part(reply), steady_part(agent_reply(address, input, 1 + input.size() % 7)),
                 "the pieces in which a request comes change nothing");
  }
  return reply.ends_with("+OK\r\n") || reply.find("etlmaster is not running") != std::string::npos;
}

const bool kAgentProtocolAdded = add_target("agent_protocol", fuzz_agent_protocol);

}  // namespace
}  // namespace etl::fuzz

// These take the place of the agent's threads and log, so that a conversation is quick and repeatable.
namespace etl {

void Workers::run(Work work) {
  fuzz::pending_handlers.emplace_back([work = std::move(work)] { fuzz::pending_handlers.push_back(work()); });
}

bool write_log(LogLevel level, std::string_view line) {
  if (level != LogLevel::Info) fuzz::logged_faults += line;
  return true;
}

}  // namespace etl

// The linker sends our calls of socket() here, so no input can lead to a connection.
extern "C" int __wrap_socket(int /*domain*/, int /*type*/, int /*protocol*/) {
  errno = EAFNOSUPPORT;
  return -1;
}
