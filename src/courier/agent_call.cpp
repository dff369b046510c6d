#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/json.hpp"
#include "courier/courier.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

constexpr int kSecondsToGreet = 10;
constexpr int kSecondsToAnswer = 300;

std::string last_problem() {
  const unsigned long code = ::ERR_peek_error();
  if (code == 0) return errno == EAGAIN ? "no answer in time" : "it hung up";
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  const char* reason = ::ERR_reason_error_string(code);
  return ERR_GET_LIB(code) == ERR_LIB_BIO || reason == nullptr ? "the name cannot be resolved" : reason;
}

class AgentLine {
 public:
  explicit AgentLine(std::string address)
      : address_(std::move(address)), stream_(::BIO_new_connect(address_.c_str()), ::BIO_free_all) {
    if (BIO_do_connect(stream_.get()) <= 0) fail("cannot reach {}: {}", address_, last_problem());
    socket_ = static_cast<int>(BIO_get_fd(stream_.get(), nullptr));
    set_patience(kSecondsToGreet);
  }

  void set_patience(int seconds) const {
    const timeval limit{seconds, 0};
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) ::setsockopt(socket_, SOL_SOCKET, option, &limit, sizeof limit);
  }

  void start_tls(const std::string& ca_file) {
    const std::unique_ptr<SSL_CTX, decltype(&::SSL_CTX_free)> context(::SSL_CTX_new(::TLS_client_method()),
                                                                      ::SSL_CTX_free);
    ::SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    if ((ca_file.empty() ? ::SSL_CTX_set_default_verify_paths(context.get())
                         : ::SSL_CTX_load_verify_file(context.get(), ca_file.c_str())) != 1) {
      fail("cannot read the certificates in {}: {}", ca_file, last_problem());
    }
    BIO* layer = ::BIO_new_ssl(context.get(), 1);
    SSL* tls = nullptr;
    BIO_get_ssl(layer, &tls);
    stream_.reset(::BIO_push(layer, stream_.release()));
    const std::string host = Endpoint::try_parse(address_)->host;
    if (::SSL_set1_host(tls, host.c_str()) != 1) fail("{} cannot be checked against a certificate", host);
    if (!AddressBlock::try_parse(host)) SSL_set_tlsext_host_name(tls, host.c_str());
    if (BIO_do_handshake(stream_.get()) == 1) return;
    const long verdict = ::SSL_get_verify_result(tls);
    if (verdict == X509_V_OK) fail("{} does not speak TLS: {}", address_, last_problem());
    fail("the certificate of {} is not trusted: {}; ETL_CA_FILE names the authority to trust", address_,
         ::X509_verify_cert_error_string(verdict));
  }

  // A refusal may come before all is sent, so a failure shows only when the reply is read.
  void send(std::string_view bytes) const {
    for (std::size_t sent = 0; !bytes.empty() && ::BIO_write_ex(stream_.get(), bytes.data(), bytes.size(), &sent) == 1;)
      bytes.remove_prefix(sent);
  }

  std::string read_line() {
    std::size_t scanned = 0;
    std::size_t end = 0;
    while ((end = input_.find('\n', scanned)) == std::string::npos) {
      scanned = input_.size();
      std::array<char, 65536> block{};
      std::size_t size = 0;
      errno = 0;
      if (::BIO_read_ex(stream_.get(), block.data(), block.size(), &size) != 1)
        fail("cannot read from {}: {}{}", address_, last_problem(), advice);
      input_.append(block.data(), size);
    }
    std::string line = input_.substr(0, end + 1);
    input_.erase(0, end + 1);
    return line;
  }

  std::string advice;

 private:
  std::string address_;
  std::unique_ptr<BIO, decltype(&::BIO_free_all)> stream_;
  int socket_ = -1;
  std::string input_;
};

}  // namespace

std::string call_agent(const Json& order) {
  const std::string address = order.at("address");
  AgentLine agent(address);
  if (order.at("tls")) {
    agent.start_tls(order.at("ca_file"));
  } else {
    agent.advice = "; if it has TLS, write tls://" + address;
  }
  agent.read_line();
  agent.read_line();
  if (agent.read_line() != "+OK\r\n") fail("{} is not an etlagent", address);
  agent.set_patience(kSecondsToAnswer);
  agent.advice.clear();
  if (const std::string token = order.at("token"); !token.empty()) {
    agent.send("AUTH " + token + "\r\n");
    if (std::string verdict = agent.read_line(); !verdict.starts_with("+OK")) return verdict;
  }
  agent.advice = "; see whether the request took effect";
  agent.send(order.at("line").get<std::string>() + "\r\n");
  std::string reply = agent.read_line();
  for (int more = reply.starts_with("+OK") ? 2 : 0; more > 0; --more) reply += agent.read_line();
  return reply;
}

}  // namespace etl
