#include "flow/session.hpp"

#include <fcntl.h>

#include "expression/expression.hpp"
#include "host/step_context.hpp"
#include "step/lease.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {

void Session::act_irrevocably() {
  if (purpose != Purpose::Run || step.connection == nullptr || step.left_transaction) return;
  databases.release_all();
  step.leave_transaction();
}

void Session::commit() {
  if (purpose != Purpose::Run) return roll_back();
  databases.release_all();
  data::throw_if_cancelled();
  if (rejects_) sync_fd(rejects_.get(), step.request.rejects_file);
  // Files and other connections are beyond the ledger, so an attempt that was cut off must be stopped before them.
  if (step.ledger != nullptr && !step.left_transaction) step.ledger->pass_fence();
  require_lease(step.request.lease);
  // What cannot commit with the ledger's row must not be repeated after a crash just here.
  if (databases.wrote_elsewhere() || files.appends()) act_irrevocably();
  databases.commit();
  files.publish();
}

void Session::roll_back() {
  databases.roll_back();
  files.discard();
}

void Session::keep_reject(const std::string& line) {
  const fs::path& path = step.request.rejects_file;
  if (purpose != Purpose::Run) return;
  if (!rejects_) {
    make_folders_durably(fs::absolute(path).parent_path());
    rejects_ = open_file(path, O_WRONLY | O_CREAT | O_APPEND);
    step.log("rejected rows go to {}", path.native());
  }
  write_all(rejects_.get(), line, path);
}

std::string Context::expand(std::string_view text) const {
  if (!scope.dialect.empty()) return std::string(text);
  for (auto found = find_placeholder(text); found && checking(); found = find_placeholder(text, found->end)) {
    if (!scope.parameters.defines(found->expression)) throw NotYetKnown("a parameter has no value yet");
  }
  return scope.parameters.expand(text);
}

fs::path Context::scratch_folder() const { return session.step.scratch_folder(); }

}  // namespace etl::flow
