#include "agent/protocol.hpp"

#include <algorithm>
#include <set>

#include "agent/verbs.hpp"
#include "base/text.hpp"
#include "version.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestLine = 8192;
constexpr const char* kGreeting =
    "etlauto agent, version " ETL_VERSION "\r\nOne command for each connection\r\n+OK\r\n";

// etc/agent.host and etc/agent.cfg, which are read anew for each connection. They can only take rights away.
struct OldFiles {
  bool admits = true;
  std::set<std::string> disabled;

  OldFiles(const Home& home, const Peer& peer) {
    const auto content = [&](const char* name) {
      return fs::exists(home.root() / name) ? read_file(home.root() / name) : "";
    };
    const std::string hosts = content("etc/agent.host");
    std::vector<std::string_view> prefixes = split(hosts, '\n');
    std::erase_if(prefixes, [](std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); });
    admits = prefixes.empty() || std::ranges::any_of(prefixes, [&](std::string_view prefix) {
               return peer.address.starts_with(trim(prefix));
             });
    const std::string switches = to_upper(content("etc/agent.cfg"));
    for (const std::string_view line : split(switches, '\n')) {
      const auto words = split_words(line);
      if (words.size() == 2 && words[1] == "0" && words[0] != "QUERY") disabled.emplace(words[0]);
    }
  }
};

// The loop and a worker take turns with it, never both at once.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  Conversation(std::shared_ptr<Connection> connection, Desk& desk)
      : connection_(std::move(connection)),
        desk_(desk),
        limits_(desk.settings.network->agent),
        caller_(desk.doorkeeper.by_address(connection_->peer)) {}

  void begin() {
    desk_.readers.run([self = shared_from_this()]() -> EventLoop::Handler {
      OldFiles files(self->desk_.home, self->connection_->peer);
      if (!files.admits) return nullptr;
      self->disabled_ = std::move(files.disabled);
      return self->saying(kGreeting, &Conversation::read_line);
    });
  }

 private:
  using Step = void (Conversation::*)();

  EventLoop::Handler doing(Step step) {
    return [self = shared_from_this(), step] { ((*self).*step)(); };
  }

  EventLoop::Handler saying(std::string text, Step then) {
    return [connection = connection_, text = std::move(text), next = doing(then)]() mutable {
      connection->write(std::move(text), next);
    };
  }

  EventLoop::Handler ending(std::string text) {
    return [connection = connection_, text = std::move(text)]() mutable { connection->finish(std::move(text)); };
  }

  EventLoop::Handler refusing(const std::exception& error) {
    const Refusal refusal = desk_.refuse(error, connection_->peer);
    const char* kind = line_.verb != "CALL"    ? ""
                       : refusal.status == 400 ? "usage: "
                       : refusal.status == 404 ? "not found: "
                                               : "";
    return ending(error_line(kind + refusal.text));
  }

  void off_loop(Workers& workers, EventLoop::Handler (Conversation::*work)()) {
    workers.run([self = shared_from_this(), work] {
      try {
        return ((*self).*work)();
      } catch (const std::exception& error) {
        return self->refusing(error);
      }
    });
  }

  // Only a known caller gains time by sending.
  void read_more(Step then) {
    connection_->read((caller_ ? steady_clock() : began_) + limits_.idle_timeout, doing(then));
  }

  void read_line() {
    std::string& input = connection_->input;
    const std::size_t end = input.find('\n', scanned_);
    const bool is_upload = caller_ && to_upper(input.substr(0, 5)) == "CALL ";
    const std::size_t limit = is_upload ? limits_.largest_request(caller_->role) : kLongestLine;
    if (std::min(end, input.size()) > limit)
      return connection_->finish(error_line(fmt::format("the line is longer than the limit of {} bytes", limit)));
    scanned_ = end == std::string::npos ? input.size() : 0;
    if (end == std::string::npos) return read_more(&Conversation::read_line);
    line_ = VerbLine::parse(std::string_view(input).substr(0, end));
    input.erase(0, end + 1);
    take_line();
  }

  void take_line() {
    if (line_.verb == "AUTH") return off_loop(desk_.readers, &Conversation::authenticate);
    if (!line_.is_known()) return connection_->finish("");
    ++desk_.requests;
    if (line_.verb == "QUERY" && line_.rest.empty()) return connection_->finish(kBareQueryReply);
    if (!caller_) return refusing(Unauthenticated("a token is needed; send AUTH <token> before the command"))();
    if (disabled_.contains(line_.verb)) return connection_->finish(error_line(line_.verb));
    off_loop(desk_.workers_for(line_.command()), &Conversation::answer);
  }

  EventLoop::Handler authenticate() {
    if (std::exchange(has_sent_token_, true)) throw UsageError("AUTH comes only once");
    if (line_.rest.empty()) throw UsageError("Parameter is not correct");
    caller_ = Doorkeeper::by_token(*desk_.open_store(), line_.rest, connection_->peer);
    return saying("+OK AUTH\r\n", &Conversation::read_line);
  }

  EventLoop::Handler answer() {
    Gateway gateway = desk_.gateway(*caller_);
    reply_ = answer_verb(gateway, line_);
    if (reply_.more) return saying(std::move(reply_.text), &Conversation::send_more);
    if (reply_.take_upload) return saying(std::move(reply_.text), &Conversation::read_upload);
    return ending(std::move(reply_.text));
  }

  void send_more() { off_loop(desk_.readers, &Conversation::next_piece); }

  EventLoop::Handler next_piece() {
    std::string piece = reply_.more();
    return piece.empty() ? ending("") : saying(std::move(piece), &Conversation::send_more);
  }

  void read_upload() {
    const std::string& input = connection_->input;
    while (reply_.upload_lines > 0 && scanned_ < input.size()) {
      if (input[scanned_++] == '\n') --reply_.upload_lines;
    }
    if (static_cast<std::int64_t>(scanned_) > limits_.max_upload) {
      return connection_->finish(
          error_line(fmt::format("the upload is larger than the limit of {} bytes", limits_.max_upload)));
    }
    reply_.upload_lines > 0 ? read_more(&Conversation::read_upload)
                            : off_loop(desk_.forwarders, &Conversation::store_upload);
  }

  EventLoop::Handler store_upload() {
    Gateway gateway = desk_.gateway(*caller_);
    return ending(reply_.take_upload(gateway, connection_->input.substr(0, scanned_)));
  }

  std::shared_ptr<Connection> connection_;
  Desk& desk_;
  const PortSettings& limits_;
  const Millis began_ = steady_clock();
  std::optional<Caller> caller_;
  bool has_sent_token_ = false;
  std::set<std::string> disabled_;
  std::size_t scanned_ = 0;  // of the input
  VerbLine line_;
  VerbReply reply_;
};

}  // namespace

void serve_agent_protocol(std::shared_ptr<Connection> connection, Desk& desk) {
  std::make_shared<Conversation>(std::move(connection), desk)->begin();
}

}  // namespace etl
