#include "agent/agent.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/daemon.hpp"
#include "home/network_settings.hpp"
#include "version.hpp"

namespace etl {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t kLongestLine = 4096;
constexpr std::chrono::seconds kLongestConnection{30};

// ETL Automation's protocol: a greeting, one command, its reply.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  explicit Connection(tcp::socket socket)
      : socket_(std::move(socket)), limit_(socket_.get_executor(), kLongestConnection) {}

  void greet() {
    limit_.async_wait([this](error_code error) {
      if (!error) socket_.close();
    });
    text_ = "etlauto agent, version " ETL_VERSION "\r\nOne command for each connection\r\n+OK\r\n";
    asio::async_write(socket_, asio::buffer(text_), [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->read_command();
    });
  }

 private:
  void read_command() {
    text_.clear();
    asio::async_read_until(socket_, asio::dynamic_buffer(text_, kLongestLine), '\n',
                           [self = shared_from_this()](error_code error, std::size_t size) {
                             if (!error) self->reply(self->text_.substr(0, size));
                           });
  }

  void reply(const std::string& line) {
    const auto words = split_words(line);
    if (words.empty() || to_upper(words[0]) != "QUERY") return;
    text_ = "+OK QUERY\r\n\r\n+OK\r\n";
    asio::async_write(socket_, asio::buffer(text_), [self = shared_from_this()](error_code, std::size_t) {});
  }

  tcp::socket socket_;
  asio::steady_timer limit_;
  std::string text_;
};

class Agent {
 public:
  explicit Agent(Daemon& daemon) : acceptor_(listen(daemon)), pause_(daemon.loop(), [this] { accept(); }) { accept(); }

 private:
  static tcp::acceptor listen(Daemon& daemon) {
    const Endpoint& wanted = daemon.settings().network->agent.listeners[0].endpoint;
    asio::io_context& context = daemon.loop().context();
    try {
      return {
          context,
          *tcp::resolver(context).resolve(wanted.host, std::to_string(wanted.port), tcp::resolver::passive).begin()};
    } catch (const boost::system::system_error& error) {
      fail(R"(cannot listen on {}:{}: {}; set "agent": {{"listen": ...}} in etc/etl.json)", wanted.host, wanted.port,
           error.code().message());
    }
  }

  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error == asio::error::operation_aborted) return;
      if (error) return pause_.ring_within(kSecond / 10);
      std::make_shared<Connection>(std::move(socket))->greet();
      accept();
    });
  }

  tcp::acceptor acceptor_;
  Timer pause_;
};

int run(const Invocation& invocation) {
  Daemon daemon("etlagent", invocation.home());
  Agent agent(daemon);
  return daemon.serve();
}

}  // namespace

int run_agent(int argc, char** argv) {
  return daemon_main({"etlagent", "Answers on the agent's TCP port."}, run, argc, argv);
}

}  // namespace etl
