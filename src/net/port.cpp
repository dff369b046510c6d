#include "net/port.hpp"

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <optional>
#include <tuple>

#include "base/error.hpp"

namespace etl {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Completion = std::function<void(error_code, std::size_t)>;

constexpr std::size_t kFirstRead = 2048;
constexpr std::size_t kLargestRead = 256 << 10;
constexpr Millis kLongestGoodbye = 2 * kSecond;

class Socket;

struct Census {
  std::atomic<int> open = 0;
  std::list<Socket*> silent;  // those that wait for their peer, longest first
};

class Socket : public Connection, public std::enable_shared_from_this<Socket> {
 public:
  Socket(tcp::socket socket, std::shared_ptr<Census> census, Millis patience)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), census_(std::move(census)), patience_(patience) {
    error_code gone;
    asio::ip::address address = socket_.remote_endpoint(gone).address();
    if (address.is_v6() && address.to_v6().is_v4_mapped())
      address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
    peer.address = address.to_string();
    std::ignore = socket_.set_option(tcp::no_delay(true), gone);
    ++census_->open;
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override { close(); }

  void shake_hands(asio::ssl::context& context, const Done& done) {
    tls_.emplace(socket_, context);
    peer.encrypted = true;
    tls_->async_handshake(asio::ssl::stream_base::server,
                          without_size(guarded(steady_clock() + patience_, [done](std::size_t) { done(); })));
  }

  void read(Millis deadline, Done done) override {
    block_.resize(read_size_);
    block_.shrink_to_fit();
    Completion completion = guarded(deadline, [this, done = std::move(done)](std::size_t size) {
      input.append(block_, 0, size);
      read_size_ = size == block_.size() ? std::min(4 * size, kLargestRead) : std::max(size, kFirstRead);
      done();
    });
    tls_ ? tls_->async_read_some(asio::buffer(block_), std::move(completion))
         : socket_.async_read_some(asio::buffer(block_), std::move(completion));
  }

  void write(std::string bytes, Done done) override {
    output_ = std::move(bytes);
    write_from(0, std::move(done));
  }

  void finish(std::string bytes) override {
    write(std::move(bytes), [this] {
      const Millis deadline = steady_clock() + kLongestGoodbye;
      if (!tls_) return drain(deadline);
      // Marked as answered already, so that only our own notice is waited for.
      ::SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
      tls_->async_shutdown(without_size(guarded(deadline, [this, deadline](std::size_t) { drain(deadline); })));
    });
  }

  void close() {
    if (!socket_.is_open()) return;
    stop_waiting();
    error_code ignored;
    std::ignore = socket_.close(ignored);
    --census_->open;
  }

 private:
  static std::function<void(error_code)> without_size(Completion completion) {
    return [completion = std::move(completion)](error_code error) { completion(error, 0); };
  }

  Completion guarded(Millis deadline, std::function<void(std::size_t)> next) {
    if (socket_.is_open()) place_ = census_->silent.insert(census_->silent.end(), this);
    timer_.expires_after(std::chrono::milliseconds(deadline - steady_clock()));
    timer_.async_wait([weak = weak_from_this(), operation = ++operations_](error_code error) {
      if (const auto self = weak.lock(); self && !error && self->operations_ == operation) self->close();
    });
    return [self = shared_from_this(), deadline, next = std::move(next)](error_code error, std::size_t size) {
      ++self->operations_;
      self->stop_waiting();
      // A peer that trickles bytes would always be just ahead of the timer.
      error || steady_clock() > deadline + kSecond ? self->close() : next(size);
    };
  }

  void stop_waiting() {
    if (place_) census_->silent.erase(*std::exchange(place_, std::nullopt));
    timer_.cancel();
  }

  void write_from(std::size_t offset, Done done) {
    if (offset == output_.size()) {
      std::string().swap(output_);
      return done();
    }
    const asio::const_buffer rest = asio::buffer(output_) + offset;
    Completion completion =
        guarded(steady_clock() + patience_,
                [this, offset, done = std::move(done)](std::size_t size) { write_from(offset + size, done); });
    tls_ ? tls_->async_write_some(rest, std::move(completion)) : socket_.async_write_some(rest, std::move(completion));
  }

  // Closing with unread input would reset the connection, and the peer might lose the answer.
  void drain(Millis deadline) {
    error_code ignored;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
    block_.resize(std::max<std::size_t>(block_.size(), 16384));
    socket_.async_read_some(asio::buffer(block_),
                            guarded(deadline, [this, deadline](std::size_t) { drain(deadline); }));
  }

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  std::shared_ptr<Census> census_;
  std::optional<std::list<Socket*>::iterator> place_;
  Millis patience_;
  std::uint64_t operations_ = 0;
  std::size_t read_size_ = kFirstRead;
  std::string block_;
  std::string output_;
};

asio::ssl::context tls_context(const Certificate& certificate) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  ::SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // Without this, OpenSSL would ask the terminal for an encrypted key's passphrase.
  context.set_password_callback([](std::size_t, auto) { return std::string(); });
  const std::string chain = read_file(certificate.chain_file);
  const std::string key = read_file(certificate.key_file);
  try {
    context.use_certificate_chain(asio::buffer(chain));
    context.use_private_key(asio::buffer(key), asio::ssl::context::pem);
  } catch (const boost::system::system_error& error) {
    fail("{} and {} are not a PEM certificate and its unencrypted key: {}", certificate.chain_file.native(),
         certificate.key_file.native(), error.what());
  }
  if (::SSL_CTX_check_private_key(context.native_handle()) != 1)
    fail("{} is not the key of {}", certificate.key_file.native(), certificate.chain_file.native());
  return context;
}

tcp::acceptor listen(asio::io_context& context, const Endpoint& wanted, const std::string& key) {
  try {
    return {context,
            *tcp::resolver(context).resolve(wanted.host, std::to_string(wanted.port), tcp::resolver::passive).begin()};
  } catch (const boost::system::system_error& error) {
    fail(R"(cannot listen on {}: {}; set "{}": {{"listen": ...}} in etc/etl.json)", wanted.text(),
         error.code().message(), key);
  }
}

}  // namespace

struct Port::Parts {
  struct Door {
    tcp::acceptor acceptor;
    std::optional<asio::ssl::context> tls;
    std::optional<Timer> pause;
  };

  void accept(Door& door) {
    door.acceptor.async_accept([this, &door](error_code error, tcp::socket socket) {
      if (error == asio::error::operation_aborted) return;
      const bool full = error == asio::error::no_descriptors || census->open >= settings.max_connections;
      if (full && !census->silent.empty()) census->silent.front()->close();
      if (error) return door.pause->ring_within(kSecond / 100);
      if (census->open < settings.max_connections) admit(door, std::move(socket));
      accept(door);
    });
  }

  void admit(Door& door, tcp::socket socket) {
    const auto connection = std::make_shared<Socket>(std::move(socket), census, settings.idle_timeout);
    door.tls ? connection->shake_hands(*door.tls, [this, connection] { on_connection(connection); })
             : on_connection(connection);
  }

  PortSettings settings;
  OnConnection on_connection;
  std::shared_ptr<Census> census = std::make_shared<Census>();
  std::list<Door> doors;
};

Port::Port(EventLoop& loop, const PortSettings& settings, const std::string& key, OnConnection on_connection)
    : parts_(std::make_unique<Parts>(settings, std::move(on_connection))) {
  for (Listener& listener : parts_->settings.listeners) {
    Parts::Door& door = parts_->doors.emplace_back(listen(loop.context(), listener.endpoint, key));
    listener.endpoint.port = door.acceptor.local_endpoint().port();
    if (listener.tls) door.tls.emplace(tls_context(*listener.tls));
    door.pause.emplace(loop, [this, &door] { parts_->accept(door); });
    parts_->accept(door);
  }
}

Port::~Port() = default;

const std::vector<Listener>& Port::listeners() const { return parts_->settings.listeners; }
int Port::connections() const { return parts_->census->open; }

}  // namespace etl
