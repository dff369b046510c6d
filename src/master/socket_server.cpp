#include "master/socket_server.hpp"

#include <sys/stat.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "ipc/master_client.hpp"
#include "ipc/request_size.hpp"

namespace etl {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::local::stream_protocol;

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Protocol::socket socket, const SocketServer::OnRequest& on_request)
      : socket_(std::move(socket)), on_request_(on_request) {
    ucred peer{.uid = static_cast<uid_t>(-1)};
    socklen_t size = sizeof peer;
    ::getsockopt(socket_.native_handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
    user_ = peer.uid;
  }

  void read() {
    asio::async_read_until(socket_, asio::dynamic_buffer(text_, kLongestRequest), '\n',
                           [self = shared_from_this()](error_code error, std::size_t) {
                             if (error) return;
                             self->on_request_(std::exchange(self->text_, {}), self->user_,
                                               [self](std::string line) { self->write(std::move(line)); });
                           });
  }

 private:
  void write(std::string line) {
    text_ = std::move(line);
    asio::async_write(socket_, asio::buffer(text_), [self = shared_from_this()](error_code error, std::size_t) {
      self->text_ = std::string();
      if (!error) self->read();
    });
  }

  Protocol::socket socket_;
  const SocketServer::OnRequest& on_request_;
  uid_t user_;
  std::string text_;
};

}  // namespace

class SocketServer::Listener {
 public:
  Listener(EventLoop& loop, const Home& home, OnRequest on_request)
      : acceptor_(loop.context(), Protocol()), on_request_(std::move(on_request)), pause_(loop, [this] { accept(); }) {
    fs::remove(home.master_socket());
    const MasterAddress master(home);
    acceptor_.bind(master.address.sun_path);
    ::chmod(home.master_socket().c_str(), 0660);
    acceptor_.listen();
    accept();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, Protocol::socket socket) {
      if (error == asio::error::operation_aborted) return;
      // Most likely out of descriptors, which trying again at once would not cure.
      if (error) return pause_.ring_within(kSecond / 10);
      std::make_shared<Connection>(std::move(socket), on_request_)->read();
      accept();
    });
  }

  Protocol::acceptor acceptor_;
  OnRequest on_request_;
  Timer pause_;
};

SocketServer::SocketServer(EventLoop& loop, const Home& home, OnRequest on_request)
    : listener_(std::make_unique<Listener>(loop, home, std::move(on_request))) {}
SocketServer::~SocketServer() = default;

}  // namespace etl
