#include "step/protocol.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace etl {

NLOHMANN_JSON_SERIALIZE_ENUM(StepOutcome, {{StepOutcome::Failed, "failed"},
                                           {StepOutcome::Done, "done"},
                                           {StepOutcome::Interrupted, "interrupted"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LedgerKey, home, job, date, delivery, step, generation)

fs::path etlstep_program() { return install_prefix() / "lib/etlauto/etlstep"; }

Json read_step_progress(const fs::path& file, int step) try {
  Json progress = Json::parse(read_file(file), nullptr, false);
  return progress.contains("number") && progress["number"] == step ? progress : Json::object();
} catch (const Error&) {
  return Json::object();
}

bool holds_lease(const fs::path& lease) {
  const fs::path probe = lease / fmt::format("probe.{}", ::getpid());
  const Fd made(::open(probe.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // Any other failure, such as a full disk, is no word from the master.
  const bool held = made || (errno != ENOENT && errno != ESTALE);
  ::unlink(probe.c_str());
  return held;
}

void to_json(Json& json, const InputFile& file) {
  json["path"] = escape_bytes(file.path.native());
  json["bytes"] = file.bytes;
  json["records"] = file.records;
  json["hash"] = file.hash;
}

void from_json(const Json& json, InputFile& file) {
  file = {unescape_bytes(json.at("path").get<std::string>()), json.at("bytes"), json.at("records"), json.at("hash")};
}

void to_json(Json& json, const StepCheck& step) {
  json["plugin"] = step.plugin;
  json["options"] = step.options;
  json["attachments"] = step.attachments;
}

void from_json(const Json& json, StepCheck& step) {
  json.at("plugin").get_to(step.plugin);
  step.options = json.at("options");
  json.at("attachments").get_to(step.attachments);
}

void to_json(Json& json, const StepRequest& request) {
  json["step"] = request.step;
  json["home"] = request.home.native();
  json["connection"] = request.connection;
  json["key"] = request.key;
  json["idempotent"] = request.idempotent;
  json["ledger_cleaned"] = request.ledger_cleaned;
  json["parameters"] = request.parameters;
  json["files"] = request.files;
  json["rejects_file"] = request.rejects_file.native();
  json["progress_file"] = request.progress_file.native();
  json["fence"] = request.fence;
  json["lease"] = request.lease.native();
}

void from_json(const Json& json, StepRequest& request) {
  json.at("step").get_to(request.step);
  request.home = json.at("home").get<std::string>();
  json.at("connection").get_to(request.connection);
  json.at("key").get_to(request.key);
  json.at("idempotent").get_to(request.idempotent);
  json.at("ledger_cleaned").get_to(request.ledger_cleaned);
  json.at("parameters").get_to(request.parameters);
  json.at("files").get_to(request.files);
  request.rejects_file = json.at("rejects_file").get<std::string>();
  request.progress_file = json.at("progress_file").get<std::string>();
  json.at("fence").get_to(request.fence);
  request.lease = json.at("lease").get<std::string>();
}

void to_json(Json& json, const StepResult& result) {
  json["outcome"] = result.outcome;
  json["message"] = result.message;
  json["counts"] = result.counts;
  json["warnings"] = result.warnings;
  json["out_of_space"] = result.out_of_space;
  json["detail"] = result.detail;
  json["facts"] = result.facts;
  json["recognised"] = result.recognised;
}

void from_json(const Json& json, StepResult& result) {
  json.at("outcome").get_to(result.outcome);
  json.at("message").get_to(result.message);
  json.at("counts").get_to(result.counts);
  json.at("warnings").get_to(result.warnings);
  json.at("out_of_space").get_to(result.out_of_space);
  result.detail = json.at("detail");
  result.facts = json.at("facts");
  json.at("recognised").get_to(result.recognised);
}

}  // namespace etl
