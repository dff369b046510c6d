#include <dlfcn.h>

#include "transfer/curl.hpp"

namespace etl::transfer {
namespace {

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
  find(library.easy_getinfo, "curl_easy_getinfo");
  find(library.easy_strerror, "curl_easy_strerror");
  find(library.multi_init, "curl_multi_init");
  find(library.multi_cleanup, "curl_multi_cleanup");
  find(library.multi_add_handle, "curl_multi_add_handle");
  find(library.multi_remove_handle, "curl_multi_remove_handle");
  find(library.multi_perform, "curl_multi_perform");
  find(library.multi_poll, "curl_multi_poll");
  find(library.multi_info_read, "curl_multi_info_read");
  find(library.slist_append, "curl_slist_append");
  find(library.slist_free_all, "curl_slist_free_all");
  find(library.url, "curl_url");
  find(library.url_set, "curl_url_set");
  find(library.url_get, "curl_url_get");
  find(library.url_cleanup, "curl_url_cleanup");
  find(library.free, "curl_free");
  // Its manual requires this before any other call.
  decltype(&::curl_global_init) global_init = nullptr;
  find(global_init, "curl_global_init");
  if (const CURLcode code = global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
    fail("libcurl cannot start: {}", library.easy_strerror(code));
  return library;
}

}  // namespace

const CurlLibrary& libcurl() {
  static const CurlLibrary library = load_libcurl();
  return library;
}

}  // namespace etl::transfer
