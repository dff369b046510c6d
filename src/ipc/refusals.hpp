#pragma once

#include "base/error.hpp"

namespace etl {

// The caller is not known.
class Unauthenticated : public Error {
 public:
  using Error::Error;
};

// The caller is known, and may not do this.
class Forbidden : public Error {
 public:
  using Error::Error;
};

class NotFound : public Error {
 public:
  using Error::Error;
};

// The master is not running, or went away before it answered.
class MasterUnavailable : public Error {
 public:
  using Error::Error;
};

}  // namespace etl
