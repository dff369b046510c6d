#include "transfer/curl.hpp"

#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "home/network_settings.hpp"
#include "version.hpp"

namespace etl::transfer {
namespace {

constexpr long kTransferBuffer = 512L * 1024;

CurlLibrary load_libcurl() {
  void* module = ::dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) fail("cannot load libcurl: {}", ::dlerror());
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(::dlsym(module, name));
    if (function == nullptr) fail("libcurl lacks {}", name);
  };
  CurlLibrary library{};
  find(library.easy_init, "curl_easy_init");
  find(library.easy_cleanup, "curl_easy_cleanup");
  find(library.easy_reset, "curl_easy_reset");
  find(library.easy_setopt, "curl_easy_setopt");
  find(library.easy_perform, "curl_easy_perform");
  find(library.easy_getinfo, "curl_easy_getinfo");
  find(library.easy_strerror, "curl_easy_strerror");
  find(library.slist_append, "curl_slist_append");
  find(library.slist_free_all, "curl_slist_free_all");
  find(library.url, "curl_url");
  find(library.url_set, "curl_url_set");
  find(library.url_get, "curl_url_get");
  find(library.url_cleanup, "curl_url_cleanup");
  find(library.free, "curl_free");
  return library;
}

}  // namespace

const CurlLibrary& libcurl() {
  static const CurlLibrary library = load_libcurl();
  return library;
}

Url Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&::curl_url_cleanup)> parsed(libcurl().url(), libcurl().url_cleanup);
  if (text.find('\0') != std::string::npos ||
      libcurl().url_set(parsed.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
    fail("the address is not a URL");
  const auto part = [&](CURLUPart which, unsigned flags) {
    char* value = nullptr;
    if (libcurl().url_get(parsed.get(), which, &value, flags) == CURLUE_URLDECODE)
      fail("the address holds a control character");
    const std::unique_ptr<char, decltype(&::curl_free)> owned(value, libcurl().free);
    return std::string(value != nullptr ? value : "");
  };
  Url url{.scheme = part(CURLUPART_SCHEME, 0),
          .host = part(CURLUPART_HOST, 0),
          .path = part(CURLUPART_PATH, CURLU_URLDECODE),
          .has_password = !part(CURLUPART_PASSWORD, 0).empty(),
          .user = part(CURLUPART_USER, CURLU_URLDECODE)};
  url.origin = fmt::format("{}://{}:{}", url.scheme, url.host, part(CURLUPART_PORT, CURLU_DEFAULT_PORT));
  return url;
}

bool Url::on_this_host() const { return host == "localhost" || host == "[::1]" || is_loopback(host); }

std::string url_escape(std::string_view text, std::string_view kept) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 128 && std::isalnum(byte) != 0) || c == '-' || c == '.' || c == '_' || c == '~' ||
                       kept.find(c) != std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

Curl::Curl() : handle_(libcurl().easy_init(), libcurl().easy_cleanup) {
  if (!handle_) fail("libcurl cannot start");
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
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, protocols);
  set(CURLOPT_USERAGENT, "etlauto/" ETL_VERSION);
  set(CURLOPT_ERRORBUFFER, problem_.data());
  set(CURLOPT_NOSIGNAL, 1L);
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
  upload(static_cast<std::int64_t>(fs::file_size(path)));
  source_ = [file, path](char* buffer, std::size_t room) { return read_some(file->get(), buffer, room, path); };
}

CURLcode Curl::attempt() {
  problem_[0] = 0;
  code_ = libcurl().easy_perform(handle_.get());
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

std::string Curl::redirection() const {
  char* url = nullptr;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &url);
  return url != nullptr ? url : "";
}

}  // namespace etl::transfer
