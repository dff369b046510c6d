#pragma once

#include <functional>

#include "base/error.hpp"

namespace etl::data {

// The connection was lost during a commit, which may have taken effect all the same.
class UnansweredCommit : public Error {
 public:
  using Error::Error;
};

// Runs `commit`, and throws UnansweredCommit if its failure leaves the outcome open.
void send_commit(const std::function<void()>& commit);

}  // namespace etl::data
