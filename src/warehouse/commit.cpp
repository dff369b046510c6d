#include "warehouse/commit.hpp"

#include "warehouse/sql_state.hpp"

namespace etl::data {

void send_commit(const std::function<void()>& commit) {
  try {
    commit();
  } catch (const Error& error) {
    const SqlState* state = sql_state_of(error);
    if (state == nullptr || !state->means_lost_session()) throw;
    throw UnansweredCommit(fmt::format(
        "the connection was lost during the commit, so it is unknown whether the work took effect: {}", error.what()));
  }
}

}  // namespace etl::data
