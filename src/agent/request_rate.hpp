#pragma once

#include <map>
#include <mutex>
#include <string>

#include "api/caller.hpp"
#include "base/error.hpp"

namespace etl {

class TooManyRequests : public Error {
 public:
  using Error::Error;
};

// Keeps a client that is stuck in a loop from taking the workers and the master from everyone else. It counts by
// caller, as all who come through a proxy share an address. Any thread may use it.
class RequestRate {
 public:
  explicit RequestRate(int per_second) : per_second_(per_second) {}

  // Throws TooManyRequests, and then does not count.
  void count(const Caller& caller);

 private:
  int per_second_;
  std::mutex mutex_;
  std::map<std::string, double> paid_until_;  // in seconds on the steady clock
};

}  // namespace etl
