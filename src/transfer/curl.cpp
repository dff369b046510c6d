#include "transfer/curl.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "version.hpp"

namespace etl::transfer {
namespace {

constexpr long kTransferBuffer = 512L * 1024;

}  // namespace

Curl::Curl()
    : connections_(libcurl().multi_init(), libcurl().multi_cleanup),
      handle_(libcurl().easy_init(), libcurl().easy_cleanup) {
  if (!connections_ || !handle_) fail("libcurl cannot start");
}

// No exception may pass through libcurl.
template <typename Work>
std::size_t Curl::guarded(std::size_t failure, Work work) {
  try {
    return work();
  } catch (...) {
    thrown_ = std::current_exception();
    return failure;
  }
}

void Curl::start(const std::string& url, const char* protocols, const Access& access) {
  libcurl().easy_reset(handle_.get());
  lists_.clear();
  sink_ = header_sink_ = nullptr;
  source_ = nullptr;
  cancelled_ = access.cancelled;
  patience_ = access.patience;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, protocols);
  set(CURLOPT_USERAGENT, "etlauto/" ETL_VERSION);
  set(CURLOPT_ERRORBUFFER, problem_.data());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);  // or a firewall forgets FTP's control connection during a long transfer
  set(CURLOPT_BUFFERSIZE, kTransferBuffer);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(access.limit));
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(access.patience));
  const long seconds = std::max(1L, static_cast<long>(access.patience / kSecond));
  set(CURLOPT_SERVER_RESPONSE_TIMEOUT, seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, seconds);
  set(CURLOPT_USE_SSL, static_cast<long>(access.require_tls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  if (!access.ca_file.empty()) set(CURLOPT_CAINFO, access.ca_file.c_str());
  if (!access.user.empty()) {
    if ((access.user + access.password).find_first_of("\r\n") != std::string::npos)
      fail("a user's name or password holds a line break");
    set(CURLOPT_USERNAME, access.user.c_str());
    set(CURLOPT_PASSWORD, access.password.c_str());
  }
  if (Url::parse(url).on_this_host() || !access.proxy.empty()) set(CURLOPT_PROXY, access.proxy.c_str());
  // Otherwise an HTTP proxy is asked to do the FTP itself, with the password in the clear and no commands.
  if (!to_lower(url).starts_with("http")) set(CURLOPT_HTTPPROXYTUNNEL, 1L);
  if (!access.proxy_user.empty()) {
    set(CURLOPT_PROXYUSERNAME, access.proxy_user.c_str());
    set(CURLOPT_PROXYPASSWORD, access.proxy_password.c_str());
  }
  set(CURLOPT_WRITEDATA, this);
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
        Curl& curl = *static_cast<Curl*>(self);
        return curl.guarded(CURL_WRITEFUNC_ERROR, [&] {
          if (curl.sink_) curl.sink_({bytes, size});
          return size;
        });
      });
  if (url.starts_with("ftp")) {
    set(CURLOPT_CLOSESOCKETDATA, this);
    set(
        CURLOPT_CLOSESOCKETFUNCTION,
        +[](void* self, curl_socket_t socket) { return static_cast<Curl*>(self)->close_socket(socket), 0; });
  }
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFODATA, this);
  set(
      CURLOPT_XFERINFOFUNCTION, +[](void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
        const Curl& curl = *static_cast<Curl*>(self);
        return curl.cancelled_ != nullptr && curl.cancelled_() ? 1 : 0;
      });
}

void Curl::set_lines(CURLoption option, const std::vector<std::string>& lines) {
  List& list = lists_.emplace_back(nullptr, libcurl().slist_free_all);
  for (const std::string& line : lines) {
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
      fail("a name or a header holds a line break, after \"{}\"", line.substr(0, line.find_first_of(": \r\n")));
    list.reset(libcurl().slist_append(list.release(), line.c_str()));
  }
  set(option, list.get());
}

void Curl::receive_headers_into(Sink sink) {
  header_sink_ = std::move(sink);
  set(CURLOPT_HEADERDATA, this);
  set(
      CURLOPT_HEADERFUNCTION, +[](char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
        Curl& curl = *static_cast<Curl*>(self);
        return curl.guarded(CURL_WRITEFUNC_ERROR, [&] { return curl.header_sink_({bytes, size}), size; });
      });
}

void Curl::upload(std::int64_t size) {
  set(CURLOPT_UPLOAD, 1L);
  set(CURLOPT_UPLOAD_BUFFERSIZE, kTransferBuffer);
  set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(size));
  set(CURLOPT_READDATA, this);
  set(
      CURLOPT_READFUNCTION, +[](char* buffer, std::size_t /*one*/, std::size_t room, void* self) {
        Curl& curl = *static_cast<Curl*>(self);
        return curl.guarded(CURL_READFUNC_ABORT, [&] { return curl.source_(buffer, room); });
      });
}

void Curl::send_text(std::string_view text) {
  upload(static_cast<std::int64_t>(text.size()));
  source_ = [text](char* buffer, std::size_t room) mutable {
    const std::size_t copied = text.copy(buffer, room);
    text.remove_prefix(copied);
    return copied;
  };
}

void Curl::send_file(const fs::path& path) {
  auto file = std::make_shared<Fd>(open_file(path, O_RDONLY));
  const auto size = static_cast<std::int64_t>(fs::file_size(path));
  upload(size);
  source_ = [this, file, path, left = size](char* buffer, std::size_t room) mutable {
    const std::size_t count = read_some(file->get(), buffer, room, path);
    left -= static_cast<std::int64_t>(count);
    // The server was told the size: it would wait for what is missing, or take only a part.
    if (left < 0 || (count == 0 && left > 0)) fail("{} changed while it was being sent", path.native());
    file_sent_ = left <= 0;
    return count;
  };
}

// Closing a socket that has unread bytes, as TLS 1.3's tickets are, resets it and drops what is still on its way. To an
// FTP server that looks like the end of the file.
void Curl::close_socket(int socket) const {
  constexpr int kGlance = 100;
  const Fd closed(socket);
  if (!file_sent_ || ::shutdown(socket, SHUT_WR) != 0) return;
  std::array<char, 4096> unread{};
  pollfd watched{.fd = socket, .events = POLLIN};
  for (const Millis end = steady_clock() + patience_;
       steady_clock() < end && (cancelled_ == nullptr || !cancelled_());) {
    if (::poll(&watched, 1, kGlance) > 0 && ::read(socket, unread.data(), unread.size()) <= 0) return;
  }
}

// curl_easy_perform would sleep for a second whenever an FTP server answers before libcurl has begun to wait.
CURLcode Curl::drive() {
  constexpr int kLongestNap = 100;
  const CurlLibrary& curl = libcurl();
  CURLM* multi = connections_.get();
  if (curl.multi_add_handle(multi, handle_.get()) != CURLM_OK) return CURLE_FAILED_INIT;
  int running = 0;
  for (int nap = 1, woken = 0; curl.multi_perform(multi, &running) == CURLM_OK && running > 0;) {
    if (curl.multi_poll(multi, nullptr, 0, nap, &woken) != CURLM_OK) break;
    nap = woken > 0 ? 1 : std::min(2 * nap, kLongestNap);
  }
  const CURLMsg* end = curl.multi_info_read(multi, &running);
  const CURLcode code = end != nullptr ? end->data.result : CURLE_FAILED_INIT;
  file_sent_ = false;
  curl.multi_remove_handle(multi, handle_.get());
  return code;
}

CURLcode Curl::attempt() {
  problem_[0] = 0;
  code_ = drive();
  sink_ = nullptr;
  header_sink_ = [](std::string_view) {};
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (code_ == CURLE_ABORTED_BY_CALLBACK) fail("cancelled");
  return code_;
}

std::string Curl::problem() const {
  return escape_bytes(trim(problem_[0] != 0 ? problem_.data() : libcurl().easy_strerror(code_)));
}

void Curl::perform() {
  if (attempt() != CURLE_OK) fail("{}", problem());
}

long Curl::status() const {
  long status = 0;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::int64_t Curl::stated_size() const {
  curl_off_t size = -1;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
  return size;
}

std::string Curl::redirection() const {
  char* url = nullptr;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &url);
  return url != nullptr ? url : "";
}

}  // namespace etl::transfer
