#include "base/transcoder.hpp"

#include <iconv.h>

#include <cerrno>

namespace etl {

std::optional<Transcoder> Transcoder::open(const std::string& from, const std::string& to) {
  // An empty name would follow the locale, and //IGNORE or //TRANSLIT would change values.
  if (from.empty() || to.empty() || (from + to).find('/') != std::string::npos) return std::nullopt;
  iconv_t handle = ::iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) return std::nullopt;
  Transcoder opened;
  opened.handle_ = {handle, ::iconv_close};
  return opened;
}

Transcoder::Stop Transcoder::convert(std::string_view& input, std::string& output, std::size_t& used) {
  while (!input.empty()) {
    if (const std::size_t wanted = used + input.size() * 2 + 16; output.size() < wanted) output.resize(wanted);
    char* from = const_cast<char*>(input.data());
    std::size_t left = input.size();
    char* to = output.data() + used;
    std::size_t room = output.size() - used;
    ::iconv(handle_.get(), &from, &left, &to, &room);
    input = {from, left};
    used = output.size() - room;
    if (left > 0 && errno != E2BIG) return errno == EINVAL ? Stop::Unfinished : Stop::Invalid;
  }
  return Stop::End;
}

void Transcoder::finish(std::string& output, std::size_t& used) {
  constexpr std::size_t kMostHeld = 16;
  if (output.size() < used + kMostHeld) output.resize(used + kMostHeld);
  char* to = output.data() + used;
  std::size_t room = output.size() - used;
  ::iconv(handle_.get(), nullptr, nullptr, &to, &room);
  used = output.size() - room;
}

}  // namespace etl
