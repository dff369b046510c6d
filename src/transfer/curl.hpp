#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <vector>

#include "transfer/access.hpp"

namespace etl::transfer {

// libcurl and the thirty libraries behind it take longer to load than a small step takes to run, so it is loaded when
// it is first used.
struct CurlLibrary {
  decltype(&::curl_easy_init) easy_init;
  decltype(&::curl_easy_cleanup) easy_cleanup;
  decltype(&::curl_easy_reset) easy_reset;
  decltype(&::curl_easy_setopt) easy_setopt;
  decltype(&::curl_easy_getinfo) easy_getinfo;
  decltype(&::curl_easy_strerror) easy_strerror;
  decltype(&::curl_multi_init) multi_init;
  decltype(&::curl_multi_cleanup) multi_cleanup;
  decltype(&::curl_multi_add_handle) multi_add_handle;
  decltype(&::curl_multi_remove_handle) multi_remove_handle;
  decltype(&::curl_multi_perform) multi_perform;
  decltype(&::curl_multi_poll) multi_poll;
  decltype(&::curl_multi_info_read) multi_info_read;
  decltype(&::curl_slist_append) slist_append;
  decltype(&::curl_slist_free_all) slist_free_all;
  decltype(&::curl_url) url;
  decltype(&::curl_url_set) url_set;
  decltype(&::curl_url_get) url_get;
  decltype(&::curl_url_cleanup) url_cleanup;
  decltype(&::curl_free) free;
};
const CurlLibrary& libcurl();

// One request after another, over connections that it keeps.
class Curl {
 public:
  Curl();
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;

  // Forgets the last request's options. `protocols` are those allowed, between commas.
  void start(const std::string& url, const char* protocols, const Access& access);

  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = libcurl().easy_setopt(handle_.get(), option, value); code != CURLE_OK)
      fail("libcurl refuses an option: {}", libcurl().easy_strerror(code));
  }
  // For headers and commands. An item with a line break in it, which would be read as two, is an error.
  void set_lines(CURLoption option, const std::vector<std::string>& lines);
  void receive_into(Sink sink) { sink_ = std::move(sink); }
  void receive_headers_into(Sink sink);
  // The text must outlive the request.
  void send_text(std::string_view text);
  void send_file(const fs::path& path);

  // Throws only what a sink threw, or for a cancellation.
  CURLcode attempt();
  // Why the last request failed.
  std::string problem() const;
  void perform();
  // The server's last status.
  long status() const;
  // The size that the server gave for the file; -1 if none.
  std::int64_t stated_size() const;
  // Where the server pointed to; empty if nowhere.
  std::string redirection() const;

 private:
  using List = std::unique_ptr<curl_slist, decltype(&::curl_slist_free_all)>;

  void upload(std::int64_t size);
  CURLcode drive();
  void close_socket(int socket) const;
  template <typename Work>
  std::size_t guarded(std::size_t failure, Work work);

  std::array<char, CURL_ERROR_SIZE> problem_{};
  CURLcode code_ = CURLE_OK;
  std::exception_ptr thrown_;
  Sink sink_;
  Sink header_sink_;
  std::function<std::size_t(char*, std::size_t)> source_;
  bool (*cancelled_)() = nullptr;
  Millis patience_ = 0;
  bool file_sent_ = false;  // by the request in hand
  std::vector<List> lists_;
  // Last, as closing a connection may still call on the rest.
  std::unique_ptr<CURLM, decltype(&::curl_multi_cleanup)> connections_;
  std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> handle_;
};

}  // namespace etl::transfer
