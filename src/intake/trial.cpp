#include "intake/trial.hpp"

#include <sys/wait.h>

#include <csignal>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "step/protocol.hpp"

namespace etl {

Json plan_request(const ControlName& name) { return {{"source", name.source}, {"date", name.digits}}; }

Trial::Trial(const Home& home, const Json& plan, const fs::path& folder, const Arrival::Checked& checked) {
  const bool defined = plan.contains("counts_lines");
  const std::string refusal = defined && !checked.defect.empty() ? checked.defect : plan.value("refusal", "");
  finding_ = {refusal.empty() ? Finding::Outcome::Passed : Finding::Outcome::Failed, refusal};
  if (!refusal.empty()) return;
  finding_.text = counted(std::ssize(checked.files), "file") + "; no load step reads them, so no row is checked";
  if (plan.at("loads").empty()) return;

  Json request = plan;
  request["home"] = home.root().native();
  request["files"] = Json::array();
  for (const DeliveredFile& file : checked.files)
    request["files"].push_back(InputFile{folder / file.name, file.bytes, file.counted ? -1 : file.records});
  const Fd input = memory_file(dump_json(request));
  answer_ = memory_file();
  try {
    reader_ = spawn({.argv = {install_prefix() / "lib/etlauto/etlprecheck"},
                     .descriptors = {{0, input.get()}, {kStepAnswerFd, answer_.get()}}});
  } catch (const Error& error) {
    finding_ = {Finding::Outcome::Unknown, error.what()};
  }
}

Trial::~Trial() {
  if (reader_ == 0) return;
  ::kill(reader_, SIGKILL);
  ::waitpid(reader_, nullptr, 0);
}

const Finding* Trial::finding(bool wait) {
  if (reader_ == 0) return &finding_;
  int status = 0;
  if (wait) {
    status = wait_for(reader_);
  } else if (::waitpid(reader_, &status, WNOHANG) != reader_) {
    return nullptr;
  }
  reader_ = 0;
  const Json answer = Json::parse(read_memory_file(answer_), nullptr, false);
  if (!answer.is_object()) {
    finding_ = {Finding::Outcome::Unknown, "etlprecheck " + describe_exit(status)};
  } else {
    const std::string outcome = answer.at("outcome");
    finding_.outcome = outcome == "passed"   ? Finding::Outcome::Passed
                       : outcome == "failed" ? Finding::Outcome::Failed
                                             : Finding::Outcome::Unknown;
    finding_.text = answer.at("text");
    finding_.lines = answer.at("lines").get<std::vector<std::string>>();
  }
  return &finding_;
}

}  // namespace etl
