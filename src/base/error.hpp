#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>

namespace etl {

// A failure whose message is meant for the user, and names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request itself is malformed; programs exit with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void throw_system_error(int code, const std::string& action);

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// Like fail, followed by the text of errno.
template <typename... Args>
[[noreturn]] void fail_errno(fmt::format_string<Args...> format, Args&&... args) {
  const int code = errno;
  throw_system_error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace etl
